import { renderCronJob } from "./cronjob/render.js";
import { InputError } from "./errors.js";
import { resourceNameOf } from "./job-options.js";
import { isObject } from "./json.js";
import { API_VERSION, KIND } from "./names.js";
import type { ObjectMeta } from "./kubernetes.js";
import { parseSpec } from "./resource/parse.js";
import { checkPodTypes } from "./resource/pod-types.js";
import { NOT_AFTER_ITSELF } from "./resource/rules.js";
import type { SpecInput } from "./resource/spec.js";

export interface ScheduledJobManifest {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta & { name: string };
  spec: SpecInput;
}

/** Throws an InputError unless the job passes every check that can be made without a cluster. */
export function checkedManifest(metadata: ScheduledJobManifest["metadata"], spec: SpecInput): ScheduledJobManifest {
  checkPodTypes(spec);
  checkNotAfterItself(metadata.name, spec);
  renderCronJob({ metadata, spec: parseSpec(spec) }, { runner: { image: "runner" } });
  return { apiVersion: API_VERSION, kind: KIND, metadata, spec };
}

/** For a spec as it was written. */
export function checkNotAfterItself(name: string, spec: unknown): void {
  const parents: unknown[] = isObject(spec) && Array.isArray(spec.after) ? spec.after : [];
  if (parents.some((parent) => resourceNameOf(String(parent)) === name)) throw new InputError(NOT_AFTER_ITSELF.message);
}

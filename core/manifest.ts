import { renderCronJob } from "./cronjob/render.js";
import { API_VERSION, KIND } from "./names.js";
import type { ObjectMeta } from "./kubernetes.js";
import { checkNotAfterItself, parseSpec } from "./resource/parse.js";
import { checkPodTypes } from "./resource/pod-types.js";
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

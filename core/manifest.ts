import { renderCronJob } from "./cronjob/render.js";
import { API_VERSION, KIND } from "./names.js";
import type { ObjectMeta } from "./kubernetes.js";
import { parseSpec } from "./resource/parse.js";
import type { SpecInput } from "./resource/spec.js";

export interface ScheduledJobManifest {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta & { name: string };
  spec: SpecInput;
}

/** Throws an InputError unless the job passes every check that the operator makes without a cluster. */
export function checkedManifest(metadata: ScheduledJobManifest["metadata"], spec: SpecInput): ScheduledJobManifest {
  renderCronJob({ metadata, spec: parseSpec(spec) }, { runner: { image: "runner" } });
  return { apiVersion: API_VERSION, kind: KIND, metadata, spec };
}

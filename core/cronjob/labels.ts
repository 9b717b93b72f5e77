import { lockKeyOf } from "../job-options.js";
import { LABELS, managedLabels } from "../names.js";
import type { Spec } from "../resource/spec.js";
import { shortHash } from "../text.js";

/** A job's lock key, in a form that fits a label. A job without a lock has none. */
export function lockIdOf(name: string, spec: Spec): string | undefined {
  return spec.lock ? shortHash(lockKeyOf(name, spec), 20) : undefined;
}

/** The lock that an object is labelled with. */
export function lockIdOn(object: { metadata: { labels?: Record<string, string> } } | undefined): string | undefined {
  return object?.metadata.labels?.[LABELS.lock];
}

export function leaseNameOf(lockId: string): string {
  return `cronward-${lockId}`;
}

/** For the CronJob, its Jobs and their pods. The ScheduledJob's own are not copied: Argo CD would claim by them. */
export function labelsOf(name: string, spec: Spec): Record<string, string> {
  const lockId = lockIdOf(name, spec);
  return { ...managedLabels(name), ...(lockId && { [LABELS.lock]: lockId }) };
}

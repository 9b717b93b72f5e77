import { LRUCache } from "lru-cache";
import { lockKeyOf } from "../job-options.js";
import { LABELS, managedLabels } from "../names.js";
import type { Spec } from "../resource/spec.js";
import { shortHash } from "../text.js";

/** The operator asks several times for each write. */
const lockIds = new LRUCache<string, string>({ max: 1000, memoMethod: (key) => shortHash(key, 20) });

/** A job's lock key, in a form that fits a label. A job without a lock has none, nor has an observed one. */
export function lockIdOf(name: string, spec: Spec): string | undefined {
  return spec.lock && !spec.observe ? lockIds.memo(lockKeyOf(name, spec)) : undefined;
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

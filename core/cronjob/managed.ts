// Which objects are cronward's own. They may come from a user's file, so no shape is taken for granted.
import { isObject } from "../json.js";
import { KIND, LABELS, MANAGER } from "../names.js";

interface Marked {
  metadata: { labels?: Record<string, string>; ownerReferences?: unknown };
}

/** It has the labels that the operator selects by. */
export function isManaged({ metadata: { labels } }: Marked): boolean {
  return labels?.[LABELS.managedBy] === MANAGER && LABELS.scheduledJob in labels;
}

export function hasScheduledJobOwner({ metadata: { ownerReferences } }: Marked): boolean {
  return Array.isArray(ownerReferences) && ownerReferences.some((owner) => isObject(owner) && owner.kind === KIND);
}

/** One that has lost its owner still has our labels, by which its job takes it back. */
export function isManagedCronJob(cronJob: Marked): boolean {
  return hasScheduledJobOwner(cronJob) || isManaged(cronJob);
}

import type { StoredMeta } from "../kubernetes.js";
import type { Ledger } from "./ledger.js";
import type { Spec } from "./spec.js";
import type { Status } from "./status.js";

/** A ScheduledJob as the API server stores it. */
export interface ScheduledJob {
  metadata: StoredMeta;
  spec: Spec;
  status?: Status;
  /** Only in the operator's cache: why the spec was refused, and kept without its bulk. */
  refusal?: string;
}

/**
 * The job's status, if the operator wrote it for this very object. A job that was restored from a backup has a new UID,
 * and the open runs, the outbox and the ledger in its status are those of the old one.
 */
export function ownStatusOf({ metadata, status }: ScheduledJob): (Status & { ledger: Ledger }) | undefined {
  return status?.ledger?.uid === metadata.uid ? (status as Status & { ledger: Ledger }) : undefined;
}

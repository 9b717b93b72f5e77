import type { StoredMeta } from "../kubernetes.js";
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

import { authorOf } from "../../authors.js";
import { requestHash, requestOn } from "../../requests.js";
import type { Action } from "../../resource/archive.js";
import type { Ledger } from "../../resource/ledger.js";
import { ownStatusOf } from "../../resource/scheduled-job.js";
import { truncate } from "../../text.js";
import type { Announcement } from "../plan.js";
import type { Situation } from "../situation.js";

const REMEMBERED_REQUESTS = 50;

export type TakeInput = Pick<Situation, "scheduledJob" | "installation">;

export interface Request {
  /** The annotation's. */
  value: string;
  by?: string;
}

/** A request, the first time that we see it. */
export function takeRequest(
  { scheduledJob, installation }: TakeInput,
  ledger: Ledger,
  key: string,
): { ledger: Ledger; request?: Request } {
  const { metadata, status } = scheduledJob;
  const value = requestOn(metadata, key);
  if (value === undefined || ledger.requests?.includes(requestHash(key, value))) return { ledger };
  // The other annotations may still be there, so their hashes must not be pushed out.
  const present = Object.entries(metadata.annotations ?? {}).map(([key, value]) => requestHash(key, value));
  const requests = [requestHash(key, value), ...(ledger.requests ?? [])].filter(
    (hash, index) => index < REMEMBERED_REQUESTS || present.includes(hash),
  );
  // A request that came back with a backup is only noted: it was made before the restore.
  const isRestored = status?.ledger !== undefined && !ownStatusOf(scheduledJob);
  const request = { value, by: authorOf(metadata, key, installation.areNamesVerified) };
  return { ledger: { ...ledger, requests }, request: isRestored ? undefined : request };
}

/** A request as the archive records it. A warning tells that it was refused. */
export function actionOf(
  action: Action["action"],
  { by }: Request,
  { type, message }: Omit<Announcement, "reason">,
): Action {
  return { action, by, isRefused: type === "Warning" || undefined, message };
}

export function announceRefusal(
  action: "Trigger" | "Backfill" | "Stop" | "Rerun",
  { message }: { message: string },
): Announcement {
  return { type: "Warning", reason: `${action}Refused`, message: truncate(message) };
}

// What the page posts to /api/action, once the user has confirmed it. Import only its types there.
import { z } from "zod";
import { DAY, SECOND } from "../core/time.js";

const LONGEST_SECONDS = (366 * DAY) / SECOND;

const ofJob = z.object({
  namespace: z.string(),
  name: z.string(),
  /** Of the job that the user was looking at. */
  uid: z.string(),
});

/** The page makes one for each confirmation, so a request that is sent again is carried out once. */
const id = z.string().regex(/^[\w-]{8,64}$/);
const reason = z.string().trim().max(200).optional();
const seconds = z.int().min(1).max(LONGEST_SECONDS);

export const actionSchema = z.discriminatedUnion("action", [
  ofJob.extend({ action: z.literal("run"), id }),
  ofJob.extend({ action: z.literal("rerun"), id, scheduledTime: z.iso.datetime() }),
  ofJob.extend({ action: z.literal("stop"), id, jobName: z.string() }),
  ofJob.extend({ action: z.literal("silence"), seconds, reason }),
  ofJob.extend({ action: z.literal("unsilence") }),
  ofJob.extend({ action: z.literal("pause"), seconds: seconds.optional(), reason }),
  ofJob.extend({ action: z.literal("resume") }),
]);

export type Action = z.infer<typeof actionSchema>;

export interface ActionResult {
  /** What has come of it. */
  message: string;
  /** The Job of the run that it starts or stops. */
  jobName?: string;
}

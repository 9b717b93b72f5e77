// Corrects the CronJob controller on the one tick that it may yet fire: makes it see a tick from before the CronJob
// was created, and keeps it from starting a blocked tick late.
import { isGated } from "../../cronjob/gate.js";
import { createdAt } from "../../kubernetes.js";
import type { Ledger } from "../../resource/ledger.js";
import { SECOND } from "../../time.js";
import { allowedDelayOf, lastScheduled, skipTicks } from "../cronjob/ticks.js";
import { lookUpJobs, type Effects } from "../effects.js";
import type { Situation } from "../situation.js";
import { isPausedAt } from "./eras.js";
import { holdAt, type Hold } from "./holds.js";
import { firstUnaccounted, interruptionOf, isAccountedFor, occurrencesAfterWatermark } from "./watermark.js";

export function steerController(
  { cronJob, lookedUp, now }: Pick<Situation, "cronJob" | "lookedUp" | "now">,
  ledger: Ledger,
  holds: Hold[],
): Effects {
  if (!cronJob || !firstUnaccounted(ledger, now)) return {};
  const after = now - allowedDelayOf(cronJob.spec);
  const newest = [...occurrencesAfterWatermark(ledger, now, { after })].findLast(({ outcome }) => !outcome);
  if (!newest || isPausedAt(newest.era, newest.time) || interruptionOf(newest) || isAccountedFor(ledger, newest.time))
    return {};
  const { time } = newest;

  // The controller looks no further back than the CronJob's creation, unless it is given a lastScheduleTime.
  const predatesCronJob = !cronJob.status?.lastScheduleTime && !ledger.lastFired && time <= createdAt(cronJob);
  if (predatesCronJob) return { writes: [skipTicks(cronJob, time - SECOND)] };

  // Forbid would start a blocked tick as soon as its holder ends.
  const hold = holdAt(time, holds);
  if (!hold || lastScheduled(cronJob) >= time) return {};
  if (isGated(cronJob)) return { writes: [skipTicks(cronJob, now)] };
  // Once it has ended, the controller is making the Job, and a skip would only keep it from listing that Job.
  if (hold.to < Infinity) return {};
  const lookups = lookUpJobs([hold.job.metadata.name], lookedUp);
  return lookups.length > 0 ? { lookups } : { writes: [skipTicks(cronJob, now)] };
}

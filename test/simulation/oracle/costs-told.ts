// Promise 7: once an obstacle costs an occurrence, it notifies. That a failure is mailed is promise 4.
import type { Entry } from "../journal.js";
import { MINUTE, SECOND } from "../time.js";
import { metAnotherOnMoving } from "./calendars.js";
import type { Facts, Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { couldNotTell } from "./limits.js";
import { obstaclesIn, type Obstacle } from "./obstacles.js";
import { isRepeat, type Verdict } from "./verdict-log.js";

/** Time for the operator to learn of an obstacle. */
const NOTICE_MS = 25 * SECOND;
/** An obstacle that was met this shortly before a verdict was still there. */
const RECENT_MS = 15 * SECOND;

export function* costsTold(facts: Facts): Generator<Violation> {
  const obstacles = obstaclesIn(facts).filter(({ blocksRuns }) => blocksRuns);
  for (const job of facts.jobs.values()) {
    const own = obstacles.filter((obstacle) => obstacle.job === job);
    const namesOne = (message = "") => own.some(({ words }) => message.includes(words));
    const mails = facts.journal.all("mail").filter((mail) => mail.job === job.name);
    const [{ emailOnFailure }] = job.specsDuring(job.createdAt);

    for (const verdict of job.verdicts.given) {
      const obstacle = own.find((candidate) => wasCostBy(verdict, candidate, facts));
      if (!obstacle) continue;
      const { run } = verdict;
      const detail = `${job.name} at ${run.scheduledTime}: ${run.verdict} (${run.reason}) ${run.message}`;
      if (run.verdict !== "Skipped") {
        const isNamed = [verdict, ...verdictsAhead(verdict, job)].some(({ run }) => namesOne(run.message));
        if (!isNamed && !namesRival(verdict, job, facts) && !namesWhatKeptItSuspended(verdict, job, facts))
          yield { kind: `7: a verdict does not name ${obstacle.label}`, detail };
      } else if (emailOnFailure?.length) {
        const tells = ({ time, notification }) =>
          time >= obstacle.hits[0] && (notification.notice === "Overrun" || namesOne(notification.run.message));
        // A holder is warned of once, however many obstacles it meets.
        const warnedOfHolder = ({ notification: { notice, run: holder } }) =>
          notice === "Overrun" && run.message.includes(holder.jobName) && namesOne(holder.message);
        const wasSilenced = facts
          .silencedSpans(job)
          .some(({ from, to }) => from <= verdict.time + NOTICE_MS && to >= verdict.time);
        if (!wasSilenced && !mails.some(tells) && !mails.some(warnedOfHolder))
          yield { kind: `7: no mail tells what ${obstacle.label} cost`, detail };
      }
    }
  }
}

/** A trigger that waited behind another never met the obstacle, nor did a tick whose catch-up was then turned off. */
function verdictsAhead({ run, time }: Verdict, job: JobRecord): Verdict[] {
  const due = Date.parse(run.scheduledTime);
  const lostCatchUp = new Set(job.specsDuring(due, time).map(({ catchUp }) => catchUp)).size > 1;
  const triggerAhead = run.trigger === "Manual" ? "Manual" : lostCatchUp && "CatchUp";
  return job.verdicts.given.filter(
    (other) => other.run.trigger === triggerAhead && due <= other.time && other.time < time,
  );
}

/** Of two obstacles a verdict names the later, which may be a foreign CronJob that has taken the job's name. */
function namesRival({ run, time }: Verdict, { name }: JobRecord, facts: Facts): boolean {
  const tookTheName = ({ actor, action, object, time: at }: Entry<"change">) =>
    actor === "stranger" && action === "create cronjobs" && object.metadata.name === name && at <= time;
  return /the CronJob "\w+" exists|has no CronJob/.test(run.message) && facts.journal.all("change").some(tookTheName);
}

/** A CronJob that admission keeps suspended, by force or by refusing to resume it, costs the tick before all else. */
function namesWhatKeptItSuspended({ run, time }: Verdict, job: JobRecord, facts: Facts): boolean {
  const staysSuspended = job.cronJobAt(Date.parse(run.scheduledTime))?.spec.suspend;
  const isNamed = ({ trouble, action, words }: Entry<"hindrance">) =>
    trouble.target === "suspend"
      ? run.message.includes("spec.suspend becomes true")
      : staysSuspended && action === "update cronjobs" && words && run.message.includes(words);
  const wasMet = ({ object, time: at }: Entry<"hindrance">) =>
    facts.jobOf(object) === job && Date.parse(run.scheduledTime) - MINUTE <= at && at <= time;
  return facts.journal.all("hindrance").filter(wasMet).some(isNamed);
}

/** Whether the obstacle stood from when the occurrence was due until it was given up, and nothing else ran. */
function wasCostBy(verdict: Verdict, { job, hits, refused }: Obstacle, facts: Facts): boolean {
  const { run, time } = verdict;
  if (!["DeadlinePassed", "NeverStarted", "LockHeld", "Coalesced"].includes(run.reason)) return false;
  if (isRepeat(run) || (run.reason === "Coalesced" && metAnotherOnMoving(verdict, job, facts))) return false;
  const due = Date.parse(run.scheduledTime);
  const from = Math.min(due, hits[0]);
  // Without a lock, a pod that cannot start holds no other tick back.
  const hindersPod = !refused || refused === "create pods";
  const isJoblessTick = run.trigger === "Schedule" && run.reason === "DeadlinePassed";
  if (hindersPod && isJoblessTick && !job.keysDuring(from, time).some(Boolean)) return false;
  return (
    hits[0] <= Math.min(due + 5 * SECOND, time - NOTICE_MS) &&
    hits.at(-1) >= (run.verdict === "Skipped" ? time + NOTICE_MS : Math.max(due, time - RECENT_MS)) &&
    !couldNotTell(facts, from, time + NOTICE_MS) &&
    !facts.containers.some((container) => container.from <= time && container.to >= due)
  );
}

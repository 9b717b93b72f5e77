// Walks the calendar from the watermark, and accounts for each occurrence that has no Job.
import { catchUpRule } from "../catch-up.js";
import { createdAt, type Job } from "../kubernetes.js";
import { runJobName } from "../names.js";
import { formatTime, SECOND } from "../time.js";
import type { Draft } from "./draft.js";
import { advanceWatermark, openOccurrences } from "./eras.js";
import { endedAt, isAtGate } from "../cronjob/jobs.js";
import { allowedDelayOf, holderAt, holdsOf, judge, type Finding, type Hold } from "./judge.js";
import { lastScheduled, skipTicks } from "./ticks.js";

/** A long outage is worked off in several writes. */
const OCCURRENCES_PER_PASS = 20_000;

export function accountForOccurrences(draft: Draft): void {
  const { ledger, now } = draft;
  const holds = holdsOf(draft);
  const ahead = new Set(ledger.ahead?.map(Date.parse));
  const jobless: { time: number; finding: Finding }[] = [];
  let watermark = Date.parse(ledger.watermark);
  for (const occurrence of openOccurrences(ledger, now)) {
    if (!ahead.has(occurrence.time)) {
      const finding = judge(draft, occurrence, holds);
      if (jobless.length === OCCURRENCES_PER_PASS || !draft.reached(finding.certainAt)) break;
      jobless.push({ time: occurrence.time, finding });
    }
    watermark = occurrence.time;
  }
  const [newest] = [
    ...openOccurrences({ ...ledger, watermark: formatTime(Math.max(watermark, now - allowedDelayOf(draft))) }, now),
  ].slice(-1);
  if (newest && !ahead.has(newest.time)) steerController(draft, newest.time, holds);

  // A cache can lag. The Jobs that it would lack are the newest, or that of a tick which raced with a pause.
  const unchecked = [...jobless.slice(0, 1), ...jobless.slice(1).slice(-2)]
    .map(({ time }) => time)
    .filter((time) => !draft.observation.checkedTicks.has(time));
  if (unchecked.length > 0) draft.lookup = { kind: "ticks", ticks: unchecked };

  for (const { time, finding } of jobless) accountFor(draft, time, finding);
  advanceWatermark(ledger, watermark);
}

/** For the one tick that the controller may yet fire, where the controller left alone would do the wrong thing. */
function steerController(draft: Draft, time: number, holds: Hold[]): void {
  const { cronJob, ledger, now } = draft;
  if (!cronJob) return;
  const [first] = ledger.eras ?? [];
  const predatesCronJob = !cronJob.status?.lastScheduleTime && !ledger.lastFired && time <= createdAt(cronJob);
  // The controller looks no further back than the CronJob's creation, unless it is given a mark.
  if (predatesCronJob && first && Date.parse(first.since) < time) draft.writes.push(skipTicks(cronJob, time - SECOND));
  else if (holderAt(time, holds) && lastScheduled(cronJob) < time) draft.writes.push(skipTicks(cronJob, now));
}

function accountFor(draft: Draft, time: number, { verdict, reason, message, mayCatchUp, holder }: Finding): void {
  const scheduledTime = formatTime(time);
  // A Job that itself waits at the gate holds ticks back too, but is not what overruns.
  const isRunning = (job: Job): boolean => job.metadata.name === holder && !isAtGate(job) && endedAt(job) === Infinity;
  if (holder && draft.jobs.some(isRunning)) draft.blockedBy(holder, scheduledTime);
  if (mayCatchUp && catchUpRule(draft.spec.catchUp).runs > 0) {
    // The gate trims the queue to what the policy keeps.
    draft.active.push({
      scheduledTime,
      trigger: "CatchUp",
      jobName: runJobName(draft.scheduledJob.metadata, "CatchUp", time),
    });
  } else {
    draft.verdicts.push({ scheduledTime, trigger: "Schedule", verdict, reason, message });
  }
}

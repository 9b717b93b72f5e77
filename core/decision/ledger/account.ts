// Walks the calendar from the watermark, and accounts for each occurrence that has no Job.
import { isAtGate } from "../../cronjob/jobs.js";
import { runJobName, tickJobName } from "../../names.js";
import { catchUpRule, mayCatchUp } from "../../policy/catch-up.js";
import type { Ledger } from "../../resource/ledger.js";
import { formatTime } from "../../time.js";
import { combine, lookUpJobs, type Effects } from "../effects.js";
import type { Problem } from "../problems.js";
import type { Blocking } from "../report/overrun.js";
import type { RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { explain, type Explanation } from "./explain.js";
import { holdsOf } from "./holds.js";
import { findOverdue, obstacleOfEarlierTick, type Overdue } from "./overdue.js";
import { steerController } from "./steer.js";
import { isAccountedFor, occurrencesAfterWatermark, withWatermark } from "./watermark.js";

/** A long outage is worked off in several writes. */
const OCCURRENCES_PER_PASS = 20_000;

type Input = Pick<
  Situation,
  "scheduledJob" | "stored" | "spec" | "cronJob" | "jobs" | "lookedUp" | "watchingSince" | "now"
>;

export interface Accounted extends Effects {
  ledger: Ledger;
  /** One for each occurrence that has no Job: ended, or queued to be caught up. */
  runs: RunState[];
  blockings: Blocking[];
  overdue?: Overdue;
}

type Jobless = Explanation & { time: number };

/** @param unrecordedFrom From this time on, Jobs may exist that are not in the ledger yet. */
export function accountForOccurrences(
  input: Input,
  before: Ledger,
  { unrecordedFrom, problem }: { unrecordedFrom: number; problem?: Problem },
): Accounted {
  const { now } = input;
  const holds = holdsOf(input);
  const cause = findOverdue(input, before, holds, problem);
  const evidence = { ledger: before, holds, obstacle: cause.overdue?.obstacle ?? obstacleOfEarlierTick(input, holds) };

  const jobless: Jobless[] = [];
  let watermark = Date.parse(before.watermark);
  let certainAt = Infinity;
  for (const occurrence of occurrencesAfterWatermark(before, Math.min(now, unrecordedFrom - 1))) {
    if (!isAccountedFor(before, occurrence.time)) {
      const explanation = explain(input, occurrence, evidence);
      certainAt = explanation.certainAt;
      if (now < certainAt || jobless.length === OCCURRENCES_PER_PASS) break;
      jobless.push({ ...explanation, time: occurrence.time });
    }
    watermark = occurrence.time;
  }

  const ledger = withWatermark(before, watermark);
  const { overdue, ...late } = jobless.length > 0 ? findOverdue(input, ledger, holds, problem) : cause;
  const checks = { lookups: cause.lookups, wakeTimes: [certainAt] };
  return {
    ...combine(confirmAbsence(input, jobless), checks, late, steerController(input, ledger, holds)),
    ledger,
    runs: jobless.map((occurrence) => runFor(input, occurrence)),
    blockings: jobless.flatMap(blockingOf),
    overdue: unrecordedFrom < Infinity ? undefined : overdue,
  };
}

/** A cache can lag. The Jobs that it would lack are the newest, or that of a tick which raced with a pause. */
function confirmAbsence({ scheduledJob, lookedUp }: Input, jobless: Jobless[]): Effects {
  const names = [...jobless.slice(0, 1), ...jobless.slice(1).slice(-2)].map(({ time }) =>
    tickJobName(scheduledJob.metadata.name, time),
  );
  return { lookups: lookUpJobs(names, lookedUp) };
}

/** Admission trims the queue to what the policy keeps. */
function runFor({ scheduledJob, spec }: Input, { time, outcome }: Jobless): RunState {
  const scheduledTime = formatTime(time);
  if (!mayCatchUp(outcome) || catchUpRule(spec.catchUp).runs === 0) {
    return { state: "ended", scheduledTime, trigger: "Schedule", outcome };
  }
  const jobName = runJobName(scheduledJob.metadata, "CatchUp", time);
  return { state: "queued", scheduledTime, trigger: "CatchUp", jobName };
}

/** A Job that itself waits at the gate holds ticks back too, but is not what overruns. */
function blockingOf({ time, hold }: Jobless): Blocking[] {
  return hold?.to === Infinity && !isAtGate(hold.job) ? [{ holder: hold.job.metadata.name, time }] : [];
}

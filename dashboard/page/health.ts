// What a job's summary comes to, in a word and a sentence for each thing that holds.
import { describeEnd } from "../../core/resource/runs.js";
import { DAY, MINUTE } from "../../core/time.js";
import { withMessageIn, withTimesIn } from "../../core/times-in-text.js";
import type { JobSummary } from "../views.js";
import { LOCAL, withLocalEnd } from "./times.js";

/** Worst first. Each has a sign of its own, so that colour is never the only cue. */
export const HEALTHS = {
  failing: { label: "Failing", sign: "✕", tone: "bad" },
  "not-ready": { label: "Not ready", sign: "!", tone: "bad" },
  blocked: { label: "Blocked", sign: "■", tone: "bad" },
  overdue: { label: "Overdue", sign: "?", tone: "bad" },
  slow: { label: "Slow", sign: "▸", tone: "warn" },
  "bad-annotation": { label: "Bad annotation", sign: "#", tone: "warn" },
  undelivered: { label: "Undelivered", sign: "@", tone: "warn" },
  recovered: { label: "Recovered", sign: "↺", tone: "warn" },
  unseen: { label: "Not yet seen", sign: "…", tone: "warn" },
  ended: { label: "Ended", sign: "–", tone: "idle" },
  paused: { label: "Paused", sign: "‖", tone: "idle" },
  active: { label: "Active", sign: "✓", tone: "good" },
} as const;

export type Health = keyof typeof HEALTHS;

export interface Finding {
  health: Health;
  cause?: string;
  /** When the cause arose. */
  time?: string;
}

/** The worst finding. */
export interface Diagnosis extends Finding {
  /** All else that holds, worst first. */
  further: Finding[];
}

/** The operator moves the next run on at each tick. */
const OVERDUE_MS = 2 * MINUTE;

export function isTrouble(health: Health): boolean {
  return health !== "paused" && health !== "ended" && health !== "active";
}

/** @param now The last time at which the summary is known to have been current. */
export function diagnosisOf(job: JobSummary, now: number): Diagnosis {
  const [worst = { health: "active" }, ...further] = findingsOf(job, now);
  return { ...worst, further };
}

export function healthsIn({ health, further }: Diagnosis): Health[] {
  return [...new Set([health, ...further.map((finding) => finding.health)])];
}

/** In the order of HEALTHS. */
function* findingsOf(job: JobSummary, now: number): Generator<Finding> {
  const { lastFailure, notReady, blocked } = job;
  const failure = lastFailure && {
    cause: describeEnd(withMessageIn(LOCAL, lastFailure)),
    time: lastFailure.endTime ?? lastFailure.scheduledTime,
  };
  const isFailing = job.consecutiveFailures > 0;
  // One obstacle, such as a quota, can be the cause of several findings, and is told once.
  const unlessTold = (cause: string, ...told: (string | undefined)[]): string | undefined =>
    told.includes(cause) ? undefined : withTimesIn(LOCAL, cause);

  if (isFailing) yield { health: "failing", ...failure };
  // A time in this message or the annotation's is what the user wrote or should write, so it stays as it is.
  if (notReady) yield { health: "not-ready", cause: notReady };
  if (blocked) yield { health: "blocked", cause: unlessTold(blocked, notReady) };
  const overdue = job.overdue ?? unaccountedRunOf(job, now);
  if (overdue) {
    yield { health: "overdue", cause: unlessTold(overdue.message, notReady, blocked), time: overdue.scheduledTime };
  }
  if (job.isSlow) yield { health: "slow", cause: "The run that started then is still going.", time: job.runningSince };
  if (job.badAnnotation) yield { health: "bad-annotation", cause: job.badAnnotation };
  if (job.notNotified) yield { health: "undelivered", cause: withTimesIn(LOCAL, job.notNotified) };
  if (!isFailing && failure && Date.parse(failure.time) > now - DAY) yield { health: "recovered", ...failure };
  if (!job.state) {
    yield { health: "unseen", cause: "The operator has not seen this job. If that lasts: cronward doctor" };
  }
  if (job.state === "Ended") yield { health: "ended", cause: "Its schedule has ended: spec.notAfter has passed." };
  for (const pause of job.pauses) yield { health: "paused", cause: withLocalEnd(pause) };
  if (job.isSuspended) {
    yield { health: "paused", cause: job.isObserved ? "Its CronJob is suspended." : "spec.suspend is true." };
  }
}

function unaccountedRunOf({ nextRunTime, after }: JobSummary, now: number): JobSummary["overdue"] {
  // A step is due only once its parents have ended.
  if (!nextRunTime || after || Date.parse(nextRunTime) > now - OVERDUE_MS) return undefined;
  return { scheduledTime: nextRunTime, message: "The operator has not accounted for this run. See: cronward doctor" };
}

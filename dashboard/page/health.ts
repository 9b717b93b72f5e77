// What a job's summary comes to, in one word and one sentence.
import { describeEnd } from "../../core/resource/runs.js";
import { DAY, MINUTE } from "../../core/time.js";
import type { JobSummary } from "../views.js";
import { withLocalEnd } from "./times.js";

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
  paused: { label: "Paused", sign: "‖", tone: "idle" },
  ended: { label: "Ended", sign: "–", tone: "idle" },
  active: { label: "Active", sign: "✓", tone: "good" },
} as const;

export type Health = keyof typeof HEALTHS;

export interface Diagnosis {
  health: Health;
  cause?: string;
  /** When the cause arose. */
  time?: string;
  /** Something else that is wrong. */
  further?: string;
}

/** The operator moves the next run on at each tick. */
const OVERDUE_MS = 2 * MINUTE;

export function isTrouble(health: Health): boolean {
  return health !== "paused" && health !== "ended" && health !== "active";
}

/** @param now The last time at which the summary is known to have been current. */
export function diagnosisOf(job: JobSummary, now: number): Diagnosis {
  const {
    lastFailure,
    nextRunTime,
    pauses: [pause],
  } = job;
  const failure = lastFailure && {
    cause: describeEnd(lastFailure),
    time: lastFailure.endTime ?? lastFailure.scheduledTime,
  };
  if (job.consecutiveFailures > 0) return { health: "failing", ...failure, further: job.notReady ?? job.blocked };
  if (job.notReady) return { health: "not-ready", cause: job.notReady };
  if (job.blocked) return { health: "blocked", cause: job.blocked };
  // A step is due only once its parents have ended.
  if (nextRunTime && !job.after && Date.parse(nextRunTime) < now - OVERDUE_MS) {
    return {
      health: "overdue",
      cause: "The operator has not accounted for this run. See: cronward doctor",
      time: nextRunTime,
    };
  }
  if (job.isSlow) return { health: "slow", cause: "The run that started then is still going.", time: job.runningSince };
  if (job.badAnnotation) return { health: "bad-annotation", cause: job.badAnnotation };
  if (job.notNotified) return { health: "undelivered", cause: job.notNotified };
  if (failure && Date.parse(failure.time) > now - DAY) return { health: "recovered", ...failure };
  if (!job.state)
    return { health: "unseen", cause: "The operator has not seen this job. If that lasts: cronward doctor" };
  if (job.state === "Ended") return { health: "ended", cause: "Its schedule has ended: spec.notAfter has passed." };
  if (pause) return { health: "paused", cause: withLocalEnd(pause) };
  if (job.state !== "Suspended") return { health: "active" };
  return { health: "paused", cause: job.isObserved ? "Its CronJob is suspended." : "spec.suspend is true." };
}

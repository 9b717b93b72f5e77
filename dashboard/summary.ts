import { inWords } from "../core/calendar/describe.js";
import { calendarOf } from "../core/calendar/spread.js";
import { RUN_IF, scheduleOf, timeZoneOf } from "../core/job-timing.js";
import { isObserved } from "../core/observing.js";
import { parentsOf } from "../core/policy/chain/shape.js";
import { durationOf, isObstacle, isRunning, runningSince } from "../core/resource/runs.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { OpenRun, Run } from "../core/resource/status.js";
import { describeSilence } from "../core/silence.js";
import { describePause, describeReason, pausesIn } from "../core/toggle.js";
import type { JobSummary, Mark } from "./views.js";

const VERDICTS_SHOWN = 12;

export function summaryOf(job: ScheduledJob): JobSummary {
  const { metadata, spec, status = {} } = job;
  const { runs = [], active = [], conditions = [] } = status;
  const complaint = (type: string): string | undefined =>
    conditions.find((condition) => condition.type === type && condition.status === "False")?.message;
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    schedule: scheduleOf(spec, job.status).trim(),
    isObserved: isObserved(job) || undefined,
    after: spec.after && parentsOf(spec),
    inWords: scheduleInWords(job),
    timeZone: timeZoneOf(job),
    waits: ordinaryWaitsOf(active),
    state: status.state,
    isSuspended: spec.suspend || status.state === "Suspended" || undefined,
    pauses: pausesIn(status.disabled).map((pause) => ({
      ...pause,
      reason: describeReason(pause.reason),
      inWords: describePause(pause),
    })),
    silenced: status.silenced && { ...status.silenced, inWords: describeSilence(status.silenced) },
    nextRunTime: status.nextRunTime,
    overdue: status.overdue,
    verdicts: runs.slice(0, VERDICTS_SHOWN).map(markOf),
    lastDurationMs: runs.map(durationOf).find((duration) => duration !== undefined),
    isRunning: active.some(isRunning) || undefined,
    runningSince: runningSince(status),
    isSlow: active.some((run) => run.isSlow && !run.stopping) || undefined,
    consecutiveFailures: status.consecutiveFailures ?? 0,
    lastFailure: status.lastFailure,
    blocked: whyBlocked(job),
    notReady: complaint("Ready"),
    notNotified: complaint("Notified"),
    badAnnotation: complaint("AnnotationsValid"),
  };
}

function scheduleInWords(job: ScheduledJob): string | undefined {
  const { after, runIf = "Succeeded" } = job.spec;
  if (after) return `After ${after.join(", ")}${RUN_IF[runIf]}`;
  const calendar = calendarOf(job);
  // An observed CronJob may be missing, never fire, or use @every.
  if (isObserved(job) && !calendar?.expressions.length) return undefined;
  return calendar && inWords(calendar);
}

export function markOf({ verdict, reason }: Run): Mark {
  return reason === "Stopped" ? reason : verdict;
}

/** Every run passes through `Starting`, within seconds. */
function ordinaryWaitsOf(active: OpenRun[]): string[] | undefined {
  const messages = active.flatMap(({ waiting }) =>
    waiting && !isObstacle(waiting) && waiting.reason !== "Starting" ? waiting.message : [],
  );
  return messages.length > 0 ? [...new Set(messages)] : undefined;
}

function whyBlocked(job: ScheduledJob): string | undefined {
  const { active = [], runs = [], ledger } = job.status ?? {};
  const obstacle = active.flatMap(({ waiting }) => waiting ?? []).find(isObstacle);
  if (obstacle) return obstacle.message;
  const blocked = ledger?.blocked;
  const deed = isObserved(job) ? "kept later runs from starting" : "held the lock";
  return blocked && (blocked.warned || runs[0]?.reason === "LockHeld")
    ? `The Job ${blocked.holder} has ${deed} since ${blocked.since} or earlier.`
    : undefined;
}

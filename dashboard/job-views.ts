import { inWords } from "../core/calendar/describe.js";
import { calendarOf } from "../core/calendar/spread.js";
import { lockIdOf } from "../core/cronjob/labels.js";
import { describeException, RUN_IF, scheduleOf, timeZoneOf, WHEN_EXCEPTED } from "../core/job-timing.js";
import { isObserved } from "../core/observing.js";
import { parentsOf } from "../core/policy/chain/shape.js";
import { namesNobody, recipientsOf } from "../core/policy/recipients.js";
import { poolJobOf, poolViewOf } from "../core/pool-view.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { durationOf, isObstacle, isRunning, runningSince } from "../core/resource/runs.js";
import type { Spec } from "../core/resource/spec.js";
import type { Run } from "../core/resource/status.js";
import { commandsFor } from "./commands.js";
import type { JobDetail, JobSummary, Mark } from "./views.js";
import { describeSilence } from "../core/silence.js";
import { describePause, describeReason, pausesIn } from "../core/toggle.js";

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
    isObserved: isObserved(job),
    after: spec.after && parentsOf(spec),
    inWords: scheduleInWords(job),
    timeZone: timeZoneOf(job),
    waitsForPool: active.some(({ waiting }) => waiting?.reason === "Pool") ? spec.pool?.name : undefined,
    state: status.state,
    pauses: pausesIn(status.disabled).map((pause) => ({
      ...pause,
      reason: describeReason(pause.reason),
      inWords: describePause(pause),
    })),
    silenced: status.silenced && { ...status.silenced, inWords: describeSilence(status.silenced) },
    nextRunTime: status.nextRunTime,
    verdicts: runs.slice(0, VERDICTS_SHOWN).map(markOf),
    lastDurationMs: runs.map(durationOf).find((duration) => duration !== undefined),
    isRunning: active.some(isRunning),
    runningSince: runningSince(status),
    isSlow: active.some((run) => run.isSlow && !run.stopping),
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

function termsOf({ except = [], whenExcepted = "Skip", notBefore, notAfter }: Spec): string[] {
  return [
    ...except.map((entry) => `Except: ${describeException(entry)}`),
    except.length > 0 && `When excepted: ${WHEN_EXCEPTED[whenExcepted]}`,
    notBefore && `Not before: ${notBefore}`,
    notAfter && `Not after: ${notAfter}`,
  ].filter((line) => typeof line === "string");
}

function markOf({ verdict, reason }: Run): Mark {
  return reason === "Stopped" ? reason : verdict;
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

/** @param flags What a command needs to reach this cluster, beside the namespace. */
export function detailOf(job: ScheduledJob, all: ScheduledJob[], flags: string[]): JobDetail {
  const { runs = [], active = [], outbox = [], defaultRecipients, observed } = job.status ?? {};
  const { email = [], emailOnFailure = [], channels } = recipientsOf(job.spec, defaultRecipients);
  const { alerts, pool } = job.spec;
  const neighbours = all.filter(({ metadata }) => metadata.namespace === job.metadata.namespace);
  return {
    ...summaryOf(job),
    runs: runs.map((run) => ({ ...run, mark: markOf(run), durationMs: durationOf(run) })),
    active: active.map(
      ({ jobName, scheduledTime, movedFrom, trigger, admitted, waiting, by, startTime, isSlow, stopping }) => ({
        jobName,
        scheduledTime,
        movedFrom,
        trigger,
        admitted,
        waiting,
        by,
        startTime,
        isSlow,
        stopping,
      }),
    ),
    lock: lockOf(job, neighbours),
    cronJob: observed && {
      concurrencyPolicy: observed.concurrencyPolicy,
      startingDeadlineSeconds: observed.startingDeadlineSeconds,
    },
    pool: pool && poolViewOf(pool.name, neighbours.map(poolJobOf)),
    children: neighbours
      .filter(({ spec }) => parentsOf(spec).includes(job.metadata.name))
      .map(({ metadata }) => metadata.name),
    terms: termsOf(job.spec),
    notified: {
      everyRun: email,
      failures: emailOnFailure,
      channels,
      afterFailures: alerts?.afterFailures ?? 1,
      owed: outbox.length,
      source: namesNobody(job.spec) ? defaultRecipients?.source : undefined,
    },
    runbook: alerts?.runbook,
    ...commandsFor(job, flags),
  };
}

function lockOf({ metadata: { name }, spec }: ScheduledJob, neighbours: ScheduledJob[]): JobDetail["lock"] {
  const lockId = lockIdOf(name, spec);
  if (!lockId) return undefined;
  const sharing = neighbours.filter(({ metadata, spec }) => lockIdOf(metadata.name, spec) === lockId);
  return {
    name: spec.lockName ?? name,
    tenant: spec.tenant,
    sharedWith: sharing.map(({ metadata }) => metadata.name).filter((other) => other !== name),
    holders: sharing.flatMap(({ metadata, status }) =>
      (status?.active ?? [])
        .filter(({ admitted }) => admitted)
        .map(({ jobName }) => ({ name: metadata.name, jobName })),
    ),
  };
}

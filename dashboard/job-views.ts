import { inWords } from "../core/calendar/describe.js";
import { calendarOf } from "../core/calendar/spread.js";
import { lockIdOf } from "../core/cronjob/labels.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { durationOf, isObstacle } from "../core/resource/runs.js";
import type { Status } from "../core/resource/status.js";
import type { JobDetail, JobSummary } from "./views.js";
import { quote } from "shell-quote";
import { describePause, describeReason } from "../core/toggle.js";

const VERDICTS_SHOWN = 12;

export function summaryOf(job: ScheduledJob): JobSummary {
  const { metadata, spec, status = {} } = job;
  const { runs = [], active = [], conditions = [] } = status;
  const complaint = (type: string): string | undefined =>
    conditions.find((condition) => condition.type === type && condition.status === "False")?.message;
  const calendar = calendarOf(job);
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    schedule: spec.schedule.trim(),
    inWords: calendar && inWords(calendar),
    timeZone: spec.timeZone,
    state: status.state,
    disabled: status.disabled && {
      level: status.disabled.level,
      reason: describeReason(status.disabled.reason),
      inWords: describePause(status.disabled),
    },
    nextRunTime: status.nextRunTime,
    verdicts: runs.slice(0, VERDICTS_SHOWN).map(({ verdict }) => verdict),
    lastDurationMs: runs.map(durationOf).find((duration) => duration !== undefined),
    isRunning: active.some(({ admitted, waiting }) => admitted && !waiting),
    consecutiveFailures: status.consecutiveFailures ?? 0,
    lastFailure: status.lastFailure,
    blocked: whyBlocked(status),
    notReady: complaint("Ready"),
    notNotified: complaint("Notified"),
  };
}

function whyBlocked({ active = [], runs = [], ledger }: Status): string | undefined {
  const obstacle = active.flatMap(({ waiting }) => waiting ?? []).find(isObstacle);
  if (obstacle) return obstacle.message;
  const blocked = ledger?.blocked;
  return blocked && (blocked.warned || runs[0]?.reason === "LockHeld")
    ? `The Job ${blocked.holder} has held the lock since ${blocked.since} or earlier.`
    : undefined;
}

/** @param flags What a command needs to reach this cluster, beside the namespace. */
export function detailOf(job: ScheduledJob, all: ScheduledJob[], flags: string[]): JobDetail {
  const { runs = [], active = [], outbox = [] } = job.status ?? {};
  const { email = [], emailOnFailure = [], alerts } = job.spec;
  return {
    ...summaryOf(job),
    runs: runs.map((run) => ({ ...run, durationMs: durationOf(run) })),
    active: active.map(({ jobName, scheduledTime, trigger, admitted, waiting }) => ({
      jobName,
      scheduledTime,
      trigger,
      admitted,
      waiting,
    })),
    lock: lockOf(job, all),
    notified: {
      everyRun: email,
      failures: emailOnFailure,
      channels: alerts?.channels ?? [],
      afterFailures: alerts?.afterFailures ?? 1,
      owed: outbox.length,
    },
    ...commandsFor(job, flags),
  };
}

function lockOf({ metadata: { namespace, name }, spec }: ScheduledJob, all: ScheduledJob[]): JobDetail["lock"] {
  const lockId = lockIdOf(name, spec);
  if (!lockId) return undefined;
  const sharing = all.filter(
    ({ metadata, spec }) => metadata.namespace === namespace && lockIdOf(metadata.name, spec) === lockId,
  );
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

function commandsFor(
  { metadata: { namespace, name }, spec, status }: ScheduledJob,
  flags: string[],
): Pick<JobDetail, "commands" | "logsCommand"> {
  const command = (...words: string[]): string => quote([...words, name, "-n", namespace, ...flags]);
  const pause =
    status?.disabled?.level === "job"
      ? { purpose: "Resume it", command: command("cronward", "toggle", "enable") }
      : { purpose: "Pause it", command: command("cronward", "toggle", "disable") };
  const unsuspend = `${command("kubectl", "patch", "sj")} --type merge -p '{"spec":{"suspend":false}}'`;
  const commands = [
    { purpose: "Run it now", command: `${command("cronward", "trigger")} --wait` },
    spec.suspend ? { purpose: "Resume it", command: unsuspend } : pause,
  ];
  return { commands, logsCommand: command("cronward", "logs") };
}

// How a CronJob is doing, by its status, its Jobs and their pods.
import prettyMilliseconds from "pretty-ms";
import type { Calendar } from "../calendar/calendar.js";
import { counted } from "../counted.js";
import { lastInitEndOf, lingeringSidecarOf } from "../cronjob/containers.js";
import { causeOn, isWorking } from "../decision/runs/pending.js";
import type { Job, Pod } from "../kubernetes.js";
import { truncate } from "../text.js";
import { DAY, formatTime, HOUR, MINUTE } from "../time.js";
import type { Activity, UnfinishedJob } from "./activity.js";
import type { Finding } from "./finding.js";
import type { AuditedCronJob } from "./objects.js";

/** A start may take this long with nothing wrong, as when a node is added or an image is large. */
const PATIENCE = 10 * MINUTE;
const TICKS_COUNTED = 100;

export interface HealthInput {
  cronJob: AuditedCronJob;
  ticks: Calendar;
  activity: Activity;
  now: number;
}

const timeOf = (text: string | undefined): number | undefined => (text === undefined ? undefined : Date.parse(text));
const span = (milliseconds: number): string =>
  prettyMilliseconds(milliseconds, { unitCount: 2, secondsDecimalDigits: 0 });
const sentence = (text: string): string => (/[.…]$/.test(text) ? text : `${text}.`);

function kubectl(command: string, { metadata: { namespace } }: AuditedCronJob): string {
  return `kubectl ${command}${namespace ? ` -n ${namespace}` : ""}`;
}

export function checkStuck({ cronJob, activity, now }: Omit<HealthInput, "ticks">): Finding[] {
  const stuck = activity
    .jobsOf(cronJob)
    .unfinished.flatMap((unfinished) => stallOf(unfinished, activity) ?? [])
    .filter(({ since }) => now - since >= PATIENCE)
    .sort((a, b) => a.since - b.since);
  const [oldest] = stuck;
  if (!oldest) return [];
  const message = [
    `The Job ${oldest.name} has been stuck for ${span(now - oldest.since)}.`,
    sentence(truncate(oldest.cause)),
    stuck.length > 1 && `${counted(stuck.length - 1, "later Job is", "later Jobs are")} stuck too.`,
    cronJob.spec.concurrencyPolicy === "Forbid" && "Under Forbid, no other run starts until it ends.",
  ];
  const fix = `Mend the cause. A Job keeps its old template, so if you change that: ${kubectl(`delete job ${oldest.name}`, cronJob)}`;
  return [{ level: "serious", rule: "stuck", message: message.filter(Boolean).join(" "), fix }];
}

/** Nothing for a Job that works, or whose pods could not be seen. */
function stallOf(
  { job, pods }: UnfinishedJob,
  activity: Activity,
): { name: string; since: number; cause: string } | undefined {
  const { name, creationTimestamp } = job.metadata;
  const { startTime, active = 0, failed = 0, succeeded = 0 } = job.status ?? {};
  const since = timeOf(creationTimestamp ?? startTime) ?? Infinity;
  if (job.spec.suspend) return { name, since, cause: "It is suspended" };
  const plain = { ...job, isObserved: true } as Job;
  const [sidecar, ...others] = pods.map((pod) => lingeringSidecarOf(plain, pod as Pod));
  if (sidecar && others.every(Boolean)) return { name, since: sidecar.since, cause: sidecar.message };
  if (pods.some((pod) => isWorking(plain, pod as Pod))) return undefined;

  const [pod] = pods;
  if (pod) {
    const cause = causeOn(pod as Pod) ?? activity.warningOf(pod) ?? "Its pod does not start, and no reason is known";
    // A retry, or the next of several completions, has its own time to start.
    const podSince = Math.min(...pods.map(({ metadata }) => timeOf(metadata.creationTimestamp) ?? since));
    return { name, since: Math.max(failed + succeeded > 0 ? podSince : since, lastInitEndOf(pod as Pod)), cause };
  }
  const warning = activity.warningOf(job);
  const isBetweenPods = failed + succeeded > 0 && !warning?.startsWith("FailedCreate");
  if (active > 0 || isBetweenPods) return undefined;
  return { name, since, cause: warning ?? "It has no pod, and no reason is known" };
}

/** Forbid only delays a tick, until the next one overtakes it. */
export function checkOverrun({ cronJob, ticks, activity, now }: HealthInput): Finding[] {
  const { spec, status } = cronJob;
  if (spec.concurrencyPolicy !== "Forbid" || !status?.active?.length || !status.lastScheduleTime) return [];
  const holder = activity.jobsOf(cronJob).unfinished[0]?.job.metadata;
  const since = Date.parse(holder?.creationTimestamp ?? status.lastScheduleTime);
  const due = firstTicks(ticks, since, now).length;
  if (due < 2 || now - since < PATIENCE) return [];
  const name = holder?.name ?? status.active[0]?.name;
  return [
    {
      level: now - since >= DAY ? "serious" : "warning",
      rule: "overrun",
      message: `${name ? `The Job ${name}` : "Its Job"} has not ended in ${span(now - since)}. Forbid has held back ${countOf(due)} since.`,
      fix: `If it hangs, end it: ${kubectl(`delete job ${name ?? "NAME"}`, cronJob)}`,
    },
  ];
}

export function checkLastSuccess({ cronJob, ticks, activity, now }: HealthInput): Finding[] {
  const { apiVersion, metadata, spec, status = {} } = cronJob;
  const { lastSuccess: ofJobs = 0, lastFailure } = activity.jobsOf(cronJob);
  const success = Math.max(timeOf(status.lastSuccessfulTime) ?? 0, ofJobs);
  // The clusters of that time did not record a success.
  const since = success || (apiVersion === "batch/v1" && timeOf(metadata.creationTimestamp));
  if (!since) return [];

  const lastTick = timeOf(status.lastScheduleTime);
  const isRunning = Boolean(status.active?.length);
  // The run that is going on may yet succeed.
  const due = firstTicks(ticks, since, Math.min(now - PATIENCE, isRunning && lastTick ? lastTick - 1 : Infinity));
  const [first] = due;
  if (first === undefined) return [];

  const failure = lastFailure && lastFailure.at >= since && !isRunning ? lastFailure : undefined;
  const hasStartedNone = (lastTick ?? 0) < first;
  const warning = hasStartedNone && activity.warningOf(cronJob);
  // The controller may never see such a Job end.
  const mayBeUnrecorded = spec.jobTemplate.spec.ttlSecondsAfterFinished === 0 && !hasStartedNone;
  const message = [
    success
      ? `It last succeeded ${span(now - since)} ago, at ${formatTime(since)}.`
      : `It has never succeeded, and is ${span(now - since)} old.`,
    `By its schedule, ${countOf(due.length)} ${due.length === 1 ? "was" : "were"} due since.`,
    hasStartedNone && "Kubernetes has started none.",
    warning && sentence(warning),
    failure && sentence(`The Job ${failure.name} failed with ${failure.cause}`),
    mayBeUnrecorded && "With ttlSecondsAfterFinished: 0, a success may go unrecorded.",
  ];
  return [
    {
      level: due.length > 1 && now - first >= HOUR && !mayBeUnrecorded ? "serious" : "warning",
      rule: "no-recent-success",
      message: message.filter(Boolean).join(" "),
      fix: `Find the cause: ${kubectl(failure ? `logs job/${failure.name}` : `describe cronjob ${metadata.name}`, cronJob)}`,
    },
  ];
}

export function describeSuspension(cronJob: AuditedCronJob): Finding {
  const { lastScheduleTime } = cronJob.status ?? {};
  return {
    level: "note",
    rule: "suspended",
    message: lastScheduleTime ? `It last fired at ${lastScheduleTime}.` : "It has never fired.",
    fix: "If it was forgotten, set suspend: false. Kubernetes may then start the newest missed run at once.",
  };
}

function firstTicks(ticks: Calendar, after: number, until: number): number[] {
  const times: number[] = [];
  for (const time of ticks.occurrences(after, until)) if (times.push(time) > TICKS_COUNTED) break;
  return times;
}

function countOf(ticks: number): string {
  return ticks > TICKS_COUNTED ? `over ${TICKS_COUNTED} runs` : counted(ticks, "run");
}

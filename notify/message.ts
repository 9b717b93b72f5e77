import { tally } from "../core/policy/outbox.js";
import type { Outgoing } from "../core/decision/report/test-alert.js";
import { describeDuration } from "../core/resource/runs.js";
import type { Notification } from "../core/resource/status.js";
import { plainLine, plainText } from "../core/plain-text.js";

/** Everything that is known about a notification when it is sent. */
export interface Report {
  /** A job has no namespace in local mode. */
  job: { namespace?: string; name: string };
  notification: Outgoing;
  /** The job's spec.timeZone, in which times are shown. The default is UTC. */
  timeZone?: string;
  /** The job's alerts.runbook. */
  runbook?: string;
  clusterName?: string;
  /** Local mode's --jobs and --state-dir, as absolute paths, for the commands that a message suggests. */
  local?: { jobsFile?: string; stateDir: string };
  /** The end of the run's log. Absent when it could not be read. */
  log?: string;
  /** The log was left out on purpose. */
  withoutLog?: boolean;
}

/** What a namespace owed beyond its mail rate. */
export interface Excess {
  namespace: string;
  to: string[];
  notifications: { name: string; notification: Notification }[];
}

/** A report in words, for any channel to lay out. It has no control characters, and only `log` has line breaks. */
export interface Message {
  title: string;
  allSucceeded: boolean;
  /** What the message stands for, where that is not one run. */
  preface?: string;
  facts: Fact[];
  /** Absent when no run started. */
  log?: { lines: string } | { absence: string };
  /** Commands that show more. */
  commands: string[];
}

export interface Fact {
  label: string;
  value: string;
}

type Digest = NonNullable<Notification["digest"]>;
type Run = Notification["run"];

export function composeMessage({ job, notification, log, withoutLog }: Report): Message {
  const { run, digest, notice, isSample } = notification;
  const jobName = job.namespace ? `${job.namespace}/${job.name}` : job.name;
  if (isSample) return composeSample(jobName, run);
  const verdicts = digest ? Object.keys(digest.verdicts) : [run.verdict];
  return {
    title: plainLine(`${jobName}: ${digest ? countVerdicts(digest) : (notice ?? describeOutcome(run))}`),
    allSucceeded: verdicts.every((verdict) => verdict === "Succeeded"),
    preface: digest && plainLine(describeDigest(digest)),
    facts: listFacts(run),
    log:
      withoutLog || !run.verdict || run.verdict === "Missed" || run.verdict === "Skipped"
        ? undefined
        : describeLog(log),
    commands: listCommands(job, run).map(plainLine),
  };
}

function composeSample(jobName: string, { scheduledTime }: Run): Message {
  return {
    title: plainLine(`${jobName}: Test alert`),
    allSucceeded: true,
    preface:
      "This is a test. Nothing has failed, and there is nothing to do. This job's real alerts come the same way.",
    facts: [{ label: "Asked for", value: scheduledTime }],
    commands: [],
  };
}

/** A digest names this many jobs. Those with trouble come first. */
const DIGEST_JOBS = 100;

export function composeDigest({ namespace, notifications }: Excess): Message {
  const [total, byJob] = [{}, new Map<string, Record<string, number>>()];
  for (const { name, notification } of notifications) {
    byJob.set(name, tally(byJob.get(name) ?? {}, notification));
    Object.assign(total, tally(total, notification));
  }
  const isFine = (verdicts: object): boolean => Object.keys(verdicts).join() === "Succeeded";
  const jobs = [...byJob].sort(([, a], [, b]) => Number(isFine(a)) - Number(isFine(b)));
  const facts = jobs.slice(0, DIGEST_JOBS).map(([label, verdicts]) => ({ label, value: countVerdicts({ verdicts }) }));
  if (jobs.length > DIGEST_JOBS) facts.push({ label: "Further jobs", value: String(jobs.length - DIGEST_JOBS) });
  return {
    title: `${namespace}: ${countVerdicts({ verdicts: total })}`,
    allSucceeded: isFine(total),
    preface: `The namespace ${namespace} was over its mail rate, so this digest stands for the mails that were held back.`,
    facts,
    commands: [`cronward list -n ${namespace}`, `cronward history -n ${namespace} NAME`],
  };
}

function describeOutcome(run: Run): string {
  return standsForSeveral(run) ? `${run.count} runs ${describeVerdict(run)}` : describeVerdict(run);
}

function standsForSeveral({ count = 1 }: Run): boolean {
  return count > 1;
}

function describeVerdict({ verdict, reason }: Run): string {
  return reason ? `${verdict} (${reason})` : (verdict ?? "none yet");
}

function countVerdicts({ verdicts }: Pick<Digest, "verdicts">): string {
  return Object.entries(verdicts)
    .map(([verdict, count]) => `${count} ${verdict}`)
    .join(", ");
}

function describeDigest(digest: Digest): string {
  const total = Object.values(digest.verdicts).reduce((sum, count) => sum + count, 0);
  const runs = total === 1 ? "1 run" : `${total} runs`;
  return `This message stands for ${runs} since ${digest.since}: ${countVerdicts(digest)}. The newest is shown below.`;
}

function listFacts(run: Run): Fact[] {
  const facts = {
    Verdict: describeVerdict(run),
    Cause: run.message,
    "Exit code": run.exitCode?.toString(),
    Trigger: run.trigger,
    ...(standsForSeveral(run)
      ? { Occurrences: `${run.count} in a row`, "The first": run.firstScheduledTime, "The last": run.scheduledTime }
      : { Scheduled: run.scheduledTime }),
    Started: run.startTime,
    Ended: run.endTime,
    Duration: describeDuration(run),
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? [{ label, value: plainLine(value) }] : []));
}

function describeLog(log: string | undefined): Message["log"] {
  if (log === undefined) return { absence: "No log is available." };
  const lines = plainText(log).trimEnd();
  return lines ? { lines } : { absence: "The log is empty." };
}

function listCommands({ namespace, name }: Report["job"], run: Run): string[] {
  if (!namespace) return [];
  const describe = `kubectl -n ${namespace} describe scheduledjob ${name}`;
  return run.jobName ? [`kubectl -n ${namespace} logs job/${run.jobName}`, describe] : [describe];
}

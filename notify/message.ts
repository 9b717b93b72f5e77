import { zoneOf } from "../core/calendar/zone.js";
import { counted } from "../core/counted.js";
import type { Outgoing } from "../core/decision/report/test-alert.js";
import { LogText } from "../core/log-text.js";
import { plainLine } from "../core/plain-text.js";
import { verdictSchema, type Notification } from "../core/resource/status.js";
import { causeOf } from "./cause.js";
import { commandsFor, type Commands, type Prospects } from "./commands.js";
import { describeVerdict, factsOf, standsForSeveral, timesShownFor, type Fact } from "./facts.js";
import { describeCut, type LogTail } from "./log-tail.js";
import { explainLostLog } from "./lost-log.js";

/** Everything that is known about a notification when it is sent. */
export interface Report {
  /** A job has no namespace in local mode. */
  job: { namespace?: string; name: string };
  /** The job only observes its CronJob. */
  isObserved?: boolean;
  notification: Outgoing;
  /** The zone in which the job's times are shown. The default is UTC. */
  timeZone?: string;
  /** The job's alerts.runbook. */
  runbook?: string;
  clusterName?: string;
  /** The shared dashboard's origin, if there is one. */
  dashboardUrl?: string;
  /** Local mode's --jobs and --state-dir, as absolute paths, for the commands that a message suggests. */
  local?: { jobsFile?: string; stateDir: string };
  /** What decides which commands it suggests. */
  prospects?: Prospects;
  /** The end of the run's log. Absent when it could not be read. */
  log?: LogTail;
  /** The log was left out on purpose. */
  withoutLog?: boolean;
}

/** What a namespace owed beyond its mail rate. */
export interface Excess {
  namespace: string;
  clusterName?: string;
  dashboardUrl?: string;
  to: string[];
  notifications: { name: string; runbook?: string; notification: Notification }[];
}

/** A report in words, for any channel to lay out. It has no control characters, and only `log` has line breaks. */
export interface Message {
  /** The job and the verdict: only Kubernetes names and our own words. */
  title: string;
  /** In a few words, which may be the job's own. */
  cause?: string;
  clusterName?: string;
  allSucceeded: boolean;
  /** What the message stands for, where that is not one run. */
  preface?: string;
  facts: Fact[];
  /** Absent when no run started. */
  log?: ShownLog | { absence: string };
  commands: Commands;
}

export interface ShownLog {
  lines: string;
  /** How it was cut, in words, unless this is all of it. */
  cut?: string;
}

export type Digest = NonNullable<Notification["digest"]>;

/** One line with no text of the job's, for where text may be taken as markup. */
export function ownWordsOf({ title, clusterName }: Message): string {
  return clusterName ? `${title} [${plainLine(clusterName)}]` : title;
}

/** One line: what happened, why and where. */
export function summaryOf(message: Message): string {
  const { title, cause } = message;
  return ownWordsOf({ ...message, title: cause ? `${title} - ${cause}` : title });
}

/** The log, where the message has one to show. */
export function shownLogOf({ log }: Pick<Message, "log">): ShownLog | undefined {
  return log && "lines" in log ? log : undefined;
}

export function headingOf({ cut }: ShownLog): string {
  return cut ? `End of the log (${cut})` : "End of the log";
}

export function composeMessage(report: Report): Message {
  const { job, notification, clusterName } = report;
  const { run, digest, isSample } = notification;
  const jobName = job.namespace ? `${job.namespace}/${job.name}` : job.name;
  const common = { title: plainLine(`${jobName}: ${describeNews(notification)}`), clusterName, facts: factsOf(report) };
  if (isSample)
    return { ...common, allSucceeded: true, preface: SAMPLE_PREFACE, commands: { cronward: [], kubectl: [] } };
  const verdicts = digest ? Object.keys(digest.verdicts) : [run.verdict];
  return {
    ...common,
    cause: causeOf(report),
    allSucceeded: verdicts.every((verdict) => verdict === "Succeeded"),
    preface: timesShownFor(report)(prefaceOf(notification)),
    log: showLog(report),
    commands: commandsFor(report),
  };
}

const SAMPLE_PREFACE =
  "This is a test. Nothing has failed, and there is nothing to do. This job's real alerts come the same way.";

function describeNews({ run, digest, notice, isSample }: Outgoing): string {
  if (isSample) return "Test alert";
  if (digest) return countVerdicts(digest);
  return notice ?? `${standsForSeveral(run) ? `${run.count} runs ` : ""}${describeVerdict(run)}`;
}

export function countVerdicts({ verdicts }: Pick<Digest, "verdicts">): string {
  return Object.entries(verdicts)
    .map(([verdict, count]) => `${count} ${verdict}`)
    .join(", ");
}

function prefaceOf({ digest, notice, silenceEndTime }: Notification): string | undefined {
  if (digest) return plainLine(describeDigest(digest));
  if (notice !== "StillFailing") return undefined;
  return `The job's silence ended${silenceEndTime ? ` at ${silenceEndTime}` : ""}, and it still fails. Its last failure is shown below.`;
}

function describeDigest(digest: Digest): string {
  const counts = { run: 0, warning: 0 };
  for (const [name, count] of Object.entries(digest.verdicts)) counts[isVerdict(name) ? "run" : "warning"] += count;
  const total = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
  return `This message stands for ${total.join(" and ")} since ${digest.since}: ${countVerdicts(digest)}. The newest is shown below.`;
}

function isVerdict(name: string): boolean {
  return verdictSchema.safeParse(name).success;
}

function whyNoLog({ isObserved, prospects, notification: { run } }: Report): string | undefined {
  if (!isObserved || !prospects || prospects.pod || !run.jobName) return undefined;
  return explainLostLog(prospects.hasJob ? "pod" : "Job", run);
}

function showLog(report: Report): Message["log"] {
  const { log, withoutLog, notification } = report;
  const { verdict } = notification.run;
  if (withoutLog || !verdict || verdict === "Missed" || verdict === "Skipped") return undefined;
  if (!log) return { absence: whyNoLog(report) ?? "No log is available." };
  const [lines, cut] = [LogText.of(log.text, zoneOf(report)).trimEnd(), describeCut(log)];
  return lines || cut ? { lines, cut } : { absence: "The log is empty." };
}

// The commands that a message suggests. Each can be pasted into a shell as it is, and works for that run.
import { quote } from "shell-quote";
import { zoneOf } from "../core/calendar/zone.js";
import { ANNOTATIONS, CALENDAR_PLURAL, GROUP } from "../core/names.js";
import { plainText } from "../core/plain-text.js";
import { mayHaveHadOwnPayload } from "../core/policy/rerun.js";
import type { Reason } from "../core/resource/status.js";
import { shortHash } from "../core/text.js";
import { floorTo, HOUR, MINUTE } from "../core/time.js";
import type { Report } from "./message.js";

/** What can still be done about a run when its notification is sent. */
export interface Prospects {
  now: number;
  /** The job whose run it is. That of an overrun may be another job's. */
  owner: string;
  mayStop: boolean;
  mayRerun: boolean;
  /** Its Kubernetes Job is there, and stays. */
  hasJob?: boolean;
  /** The pod of that Job that explains the run, if it is there. */
  pod?: string;
  /** The container of that pod whose log explains the run, if it has one. */
  container?: string;
}

export interface Command {
  purpose: string;
  line: string;
}

export interface Commands {
  /** For an observed job, these include what only kubectl can do about the run. */
  cronward: Command[];
  /** The same, for a reader who does not have the CLI. */
  kubectl: Command[];
}

/** One thing to do, as the arguments of each program that can do it. */
interface Step {
  purpose: string;
  cronward?: string[];
  kubectl?: string[];
  /** cronward would refuse it, so its users are given kubectl's command too. */
  needsKubectl?: boolean;
}

const SILENCE_HOURS = 8;

const SEEING_CALENDARS: Step = {
  purpose: "See the namespace's Calendars",
  kubectl: ["get", `${CALENDAR_PLURAL}.${GROUP}`],
};

/** A rerun heeds no exception, and mends no cause. */
const RERUN_CAVEATS: Partial<Record<Reason, string>> = {
  Excepted: "although its time is excepted",
  CalendarMissing: "once you know that its day is not excepted",
  ChainBroken: "once its chain is whole",
  PoolFull: "when the pool has a free slot",
  Replaced: "unless the run that replaced it does its work",
};

export function commandsFor(report: Report): Commands {
  const { job, local } = report;
  if (job.namespace) return inNamespace(job.namespace, stepsFor(report));
  if (!local) return { cronward: [], kubectl: [] };
  const place = [...(local.jobsFile ? ["--jobs", local.jobsFile] : []), "--state-dir", local.stateDir];
  return { cronward: spell(stepsFor(report), "cronward", (words) => ["local", ...words, ...place]), kubectl: [] };
}

/** @param name The first of the digest's jobs. */
export function commandsForDigest(namespace: string, name: string): Commands {
  return inNamespace(namespace, [
    { purpose: "See all jobs", cronward: ["list"], kubectl: ["get", "scheduledjobs"] },
    { ...describing(name), purpose: "See the first of these" },
  ]);
}

function describing(name: string): Step {
  return { purpose: "See the job", cronward: ["describe", name], kubectl: ["describe", "scheduledjob", name] };
}

function stepsFor(report: Report): Step[] {
  const { prospects, notification } = report;
  if (notification.notice === "CalendarEnding") return [describing(report.job.name), SEEING_CALENDARS];
  return [
    describing(report.job.name),
    ...(report.isObserved ? seeingCronJob(report) : []),
    ...(notification.run.reason === "CalendarMissing" ? [SEEING_CALENDARS] : []),
    ...(prospects ? [...looking(report, prospects), ...acting(report, prospects)] : []),
  ];
}

/** Where a tick has no Job, the CronJob's events say why. */
function seeingCronJob({ job, notification: { notice, run } }: Report): Step[] {
  if (run.jobName || notice === "CronJobGone") return [];
  return [{ purpose: "See the CronJob", kubectl: ["describe", "cronjob", job.name], needsKubectl: true }];
}

/** At the log or, without one, at the object whose events say why there is none. */
function looking({ job, notification, log, withoutLog }: Report, { owner, hasJob, pod, container }: Prospects): Step[] {
  const { jobName, verdict, startTime } = notification.run;
  if (!jobName) return [];
  // Where the log was asked for and did not come, the reader would fare no better.
  const isLost = verdict && !withoutLog && !log;
  const hasLog = job.namespace ? container : (startTime ?? !verdict);
  if (hasLog && !isLost) {
    const kubectl = pod && container ? ["logs", pod, "-c", container] : undefined;
    return [{ purpose: "Read the whole log", cronward: ["logs", owner, "--run", jobName], kubectl }];
  }
  if (pod) return [{ purpose: "See what became of the pod", kubectl: ["describe", "pod", pod] }];
  return hasJob ? [{ purpose: "See what became of the Job", kubectl: ["describe", "job", jobName] }] : [];
}

function acting(report: Report, { now, owner, mayStop, mayRerun }: Prospects): Step[] {
  const { job, notification, isObserved } = report;
  const { jobName, scheduledTime, verdict } = notification.run;
  if (verdict === "Succeeded") return [];
  const zone = zoneOf(report);
  const annotate = (name: string, key: string, value: string): string[] => [
    "annotate",
    "--overwrite",
    "scheduledjob",
    name,
    `${key}=${value}`,
  ];
  // Only a new value is a request. This one is the same for all readers of a message, so they act once between them.
  const request = (subject: string): string => `${subject}/${notification.id.slice(0, 8)}`;

  const steps: Step[] = [];
  if (mayStop && jobName) {
    const kubectl = annotate(owner, ANNOTATIONS.stop, request(jobName));
    steps.push(
      isObserved
        ? deletingJob(jobName)
        : { purpose: "Stop the run", cronward: ["stop", owner, "--run", jobName], kubectl },
    );
  }
  if (mayRerun && !mayHaveHadOwnPayload(notification.run)) {
    const at = zone.show(scheduledTime);
    const kubectl = annotate(job.name, ANNOTATIONS.rerun, request(at));
    steps.push(
      isObserved
        ? creatingJob(report)
        : { purpose: purposeOfRerun(report), cronward: ["rerun", job.name, "--at", at], kubectl },
    );
  }
  const end = zone.show(floorTo(MINUTE, now + SILENCE_HOURS * HOUR));
  steps.push({
    purpose: "Silence the job's alerts",
    cronward: ["silence", job.name, "--for", `${SILENCE_HOURS}h`],
    kubectl: annotate(job.name, ANNOTATIONS.silencedUntil, end),
  });
  return steps;
}

function deletingJob(jobName: string): Step {
  return {
    purpose: "Stop the run, by deleting its Job and its log",
    kubectl: ["delete", "job", jobName],
    needsKubectl: true,
  };
}

/** The name is the same for all who hear of the run, so Kubernetes makes one Job between them. */
function creatingJob(report: Report): Step {
  const { job, notification } = report;
  const name = `${job.name}-r${shortHash([notification.run.scheduledTime, notification.run.jobName], 8)}`;
  return {
    purpose: `${purposeOfRerun(report)} (this starts at once, even beside another run)`,
    kubectl: ["create", "job", name, `--from=cronjob/${job.name}`],
    needsKubectl: true,
  };
}

function purposeOfRerun({ notification: { run, digest } }: Report): string {
  if (run.verdict === "Unknown" || run.reason === "Deleted")
    return "Run it again, once you know that it did not do its work";
  const purpose = digest || (run.count ?? 1) > 1 ? "Run the last of them again" : "Run it again";
  const caveat = run.reason && RERUN_CAVEATS[run.reason];
  return caveat ? `${purpose}, ${caveat}` : purpose;
}

function inNamespace(namespace: string, steps: Step[]): Commands {
  const withCronward = (step: Step): Command[] => spell([step], "cronward", (words) => [...words, "-n", namespace]);
  const withKubectl = (step: Step): Command[] => spell([step], "kubectl", (words) => ["-n", namespace, ...words]);
  return {
    cronward: steps.flatMap((step) => (step.needsKubectl ? withKubectl(step) : withCronward(step))),
    kubectl: steps.flatMap(withKubectl),
  };
}

function spell(steps: Step[], program: keyof Commands, complete: (words: string[]) => string[]): Command[] {
  return steps.flatMap(({ purpose, [program]: words }) =>
    words ? { purpose, line: [program, ...complete(words).map(asShellWord)].join(" ") } : [],
  );
}

/** The library would put a backslash before each colon and equals sign, which no shell needs. */
function asShellWord(word: string): string {
  return /^[\w/][\w./:=+-]*$|^-[\w-][\w./=-]*$/.test(word)
    ? word
    : quote([plainText(word).replace(/[\n\u2028\u2029]/g, " ")]);
}

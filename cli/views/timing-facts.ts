// What `describe` says of when a job runs, and of what it shares with others.
import { counted } from "../../core/counted.js";
import { describeException, RUN_IF, WHEN_EXCEPTED } from "../../core/job-timing.js";
import { someOf } from "../../core/text.js";
import type { Cell } from "../output.js";
import type { JobDescription } from "./job-view.js";
import { scheduleOnOneLine } from "./list.js";

/** A label with its lines. One that has none is left out. */
export type Fact = [label: string, ...lines: Cell[]];

const EXCEPTIONS_SHOWN = 5;

export function timingFacts(job: JobDescription): Fact[] {
  const { scheduleInWords, timeZone, after, runIf = "Succeeded", except = [], whenExcepted = "Skip" } = job;
  const schedule = scheduleOnOneLine(job);
  const inWords = scheduleInWords ? `${scheduleInWords} (${schedule})` : schedule;
  if (job.observed) return [["Schedule", schedule ? `${inWords}, in ${timeZone}` : "Not known"]];
  const rest = except.length - EXCEPTIONS_SHOWN;
  return [
    ["Schedule", `${after ? schedule + RUN_IF[runIf] : inWords}, in ${timeZone}`],
    ["Except", ...except.slice(0, EXCEPTIONS_SHOWN).map(describeException), rest > 0 && `and ${rest} more`],
    ["When excepted", except.length > 0 && WHEN_EXCEPTED[whenExcepted]],
    ["Not before", job.notBefore],
    ["Not after", job.notAfter],
  ];
}

const CONCURRENCY: Record<string, string> = {
  Allow: "runs may overlap",
  Forbid: "a tick waits for the run before it, until the next tick or its deadline",
  Replace: "a tick deletes the run before it",
};

/** These take the place of a managed job's lock and pool. */
export function observedFacts({ name, observed = {} }: JobDescription): Fact[] {
  const { concurrencyPolicy: policy, startingDeadlineSeconds: deadline } = observed;
  return [
    ["Observes", `The CronJob ${name}, which Kubernetes alone runs. The toggle passes it by.`],
    ["Concurrency", policy && `${policy}: ${CONCURRENCY[policy]}.`],
    ["Deadline", deadline !== undefined && `A run starts at most ${deadline} s late.`],
  ];
}

export function sharingFacts({ lock, lockName, tenant, whenLocked, pool, active }: JobDescription): Fact[] {
  const own = new Set(active.map(({ jobName }) => jobName));
  const position = (pool?.line.findIndex((jobName) => own.has(jobName)) ?? -1) + 1;
  return [
    [
      "Lock",
      lock ? `${lockName}${tenant ? `, for the tenant ${tenant}` : ""}` : "None, so runs may overlap.",
      whenLocked === "Replace" && "A new occurrence replaces the job's older run.",
    ],
    [
      "Pool",
      pool &&
        `${pool.name}: ${pool.holders.length} of ${counted(pool.size, "slot")} taken, ${pool.line.length} waiting`,
      pool?.holders[0] && `Held by ${someOf(pool.holders)}.`,
      position > 0 && `This job's run is number ${position} in line.`,
      pool?.disagreement && { text: pool.disagreement, color: "yellow" },
    ],
  ];
}

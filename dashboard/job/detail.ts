import { rankOf } from "../../core/decision/admission/line.js";
import { currentEra } from "../../core/decision/ledger/eras.js";
import { attempt } from "../../core/errors.js";
import { describeException, timeZoneOf, WHEN_EXCEPTED } from "../../core/job-timing.js";
import { openRunView } from "../../core/open-run-view.js";
import { namesNobody, recipientsOf } from "../../core/policy/recipients.js";
import { poolJobOf, poolViewOf } from "../../core/pool-view.js";
import { Relatives } from "../../core/relatives.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Spec } from "../../core/resource/spec.js";
import { shortHash } from "../../core/text.js";
import { formatTime } from "../../core/time.js";
import { readTime } from "../../core/written-time.js";
import { summaryOf } from "../summary.js";
import { chainOf } from "./chain.js";
import { commandsFor, type Reach } from "./commands.js";
import { holdersInStatuses, runsNamed, sharingLockWith, sharingPoolWith } from "./holders.js";
import { endedRunsOf, goingRunOf } from "./runs.js";
import type { JobDetail, RunName } from "./views.js";

/** @param neighbours The jobs of its namespace, itself included. */
export function detailOf(
  job: ScheduledJob,
  neighbours: ScheduledJob[],
  reach: Reach,
): Omit<JobDetail, "hasArchive" | "asOf"> {
  const { runs = [], active = [], observed } = job.status ?? {};
  const chain = chainOf(job, neighbours);
  const lockSharers = sharingLockWith(job, neighbours);
  const poolSharers = sharingPoolWith(job, neighbours);
  const pool = poolOf(job, poolSharers);
  const positionOf = (jobName: string): number | undefined =>
    (pool?.line.findIndex((run) => run.jobName === jobName) ?? -1) + 1 || undefined;
  return {
    ...summaryOf(job),
    runs: endedRunsOf(runs),
    active: active.map((run) => goingRunOf(openRunView(run, { position: positionOf(run.jobName) }))),
    lock: lockOf(job, lockSharers),
    pool,
    holders: holdersInStatuses(job, neighbours),
    cronJob: observed && {
      concurrencyPolicy: observed.concurrencyPolicy,
      startingDeadlineSeconds: observed.startingDeadlineSeconds,
    },
    isInChain: chain.some(({ spec }) => spec.after),
    below: new Relatives(chain).below(job).map(({ name }) => name),
    related: namesBeside(job, [...chain, ...lockSharers, ...poolSharers]),
    terms: termsOf(job.spec),
    bounds: boundsOf(job),
    exceptionsVersion: exceptionsVersionOf(headOf(job, chain)),
    notified: notifiedOf(job),
    runbook: job.spec.alerts?.runbook,
    commands: commandsFor(job, reach),
  };
}

/** The job whose occurrences it has: itself, unless it is a step of a chain that is whole. */
export function headOf(job: ScheduledJob, neighbours: ScheduledJob[]): ScheduledJob {
  return neighbours.find(({ metadata }) => metadata.name === job.status?.chain?.head) ?? job;
}

function namesBeside({ metadata: { name } }: ScheduledJob, jobs: ScheduledJob[]): string[] {
  return [...new Set(jobs.map(({ metadata }) => metadata.name))].filter((other) => other !== name);
}

function lockOf(job: ScheduledJob, sharers: ScheduledJob[]): JobDetail["lock"] {
  if (sharers.length === 0) return undefined;
  return {
    name: job.spec.lockName ?? job.metadata.name,
    tenant: job.spec.tenant,
    sharedWith: namesBeside(job, sharers),
    line: lineAmong(sharers),
  };
}

/** In the order in which the operator will start them. */
function lineAmong(sharers: ScheduledJob[]): RunName[] {
  return sharers
    .map((job) => {
      const runs = job.status?.active?.filter(({ waiting }) => waiting?.reason === "Lock") ?? [];
      return { name: job.metadata.name, runs, rank: rankOf(job, runs) };
    })
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .flatMap(({ name, runs }) => runs.map(({ jobName }) => ({ name, jobName })));
}

function poolOf({ spec }: ScheduledJob, sharers: ScheduledJob[]): JobDetail["pool"] {
  if (!spec.pool) return undefined;
  const { name, size, disagreement, line } = poolViewOf(spec.pool.name, sharers.map(poolJobOf));
  return { name, size, disagreement, line: runsNamed(line, sharers) };
}

function termsOf({ except = [], whenExcepted = "Skip" }: Spec): string[] {
  return [
    ...except.map((entry) => `Except: ${describeException(entry)}`),
    except.length > 0 && `When excepted: ${WHEN_EXCEPTED[whenExcepted]}`,
  ].filter((line) => typeof line === "string");
}

/** A time with an offset is sent as a status would have it, so that the page can put it in the browser's zone. */
function boundsOf(job: ScheduledJob): string[] {
  return Object.entries({ "Not before": job.spec.notBefore, "Not after": job.spec.notAfter }).flatMap(
    ([label, text]) => {
      if (!text) return [];
      const time = attempt(() => readTime(text));
      const isInstant = !(time instanceof Error) && time.form === "instant";
      return `${label}: ${isInstant ? formatTime(time.asUtc) : `${text} (${timeZoneOf(job)})`}`;
    },
  );
}

function exceptionsVersionOf({ spec, status }: ScheduledJob): string | undefined {
  const era = status?.ledger && currentEra(status.ledger);
  if (!spec.except?.length || !era?.agenda || era.agenda.missing) return undefined;
  return shortHash([spec.except, era.schedule, era.timeZone, era.agenda]);
}

function notifiedOf({ spec, status: { outbox = [], defaultRecipients } = {} }: ScheduledJob): JobDetail["notified"] {
  const { email = [], emailOnFailure = [], channels } = recipientsOf(spec, defaultRecipients);
  return {
    everyRun: email,
    failures: emailOnFailure,
    channels,
    afterFailures: spec.alerts?.afterFailures ?? 1,
    owed: outbox.length,
    source: namesNobody(spec) ? defaultRecipients?.source : undefined,
  };
}

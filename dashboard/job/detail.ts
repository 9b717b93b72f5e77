import { lockIdOf } from "../../core/cronjob/labels.js";
import { describeException, WHEN_EXCEPTED } from "../../core/job-timing.js";
import { parentsOf } from "../../core/policy/chain/shape.js";
import { namesNobody, recipientsOf } from "../../core/policy/recipients.js";
import { poolJobOf, poolViewOf } from "../../core/pool-view.js";
import { durationOf } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Spec } from "../../core/resource/spec.js";
import { markOf, summaryOf } from "../summary.js";
import { commandsFor } from "./commands.js";
import type { JobDetail } from "./views.js";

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

function termsOf({ except = [], whenExcepted = "Skip", notBefore, notAfter }: Spec): string[] {
  return [
    ...except.map((entry) => `Except: ${describeException(entry)}`),
    except.length > 0 && `When excepted: ${WHEN_EXCEPTED[whenExcepted]}`,
    notBefore && `Not before: ${notBefore}`,
    notAfter && `Not after: ${notAfter}`,
  ].filter((line) => typeof line === "string");
}

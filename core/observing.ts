// What the operator, the CLI and the dashboard all say of a job that only observes its CronJob.
import { InputError } from "./errors.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";

type Named = { metadata: Pick<ScheduledJob["metadata"], "name" | "namespace"> };

export function isObserved({ spec }: { spec: { observe?: boolean } }): boolean {
  return spec.observe === true;
}

export function adoptionCommand({ metadata: { name, namespace } }: Named): string {
  return `cronward import ${name} -n ${namespace} --adopt | kubectl apply -f -`;
}

/** For a trigger, a stop, a rerun or a backfill. */
export function refusalOfAction(job: Named): InputError {
  return new InputError(
    `${job.metadata.name} is only observed, so cronward starts and stops none of its runs. ` +
      `Use kubectl on its CronJob or Jobs, or adopt it: ${adoptionCommand(job)}`,
  );
}

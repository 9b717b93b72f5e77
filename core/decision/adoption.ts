import { isOwnedBy } from "../kubernetes.js";
import type { Draft } from "./draft.js";
import { mayAdopt } from "./ownership.js";
import type { Write } from "./plan.js";

/** A Job that started before its CronJob was adopted lacks our labels, so no watch shows it until it is given them. */
export function strayJobOf({ scheduledJob, cronJob, jobs, observation }: Draft): Write | undefined {
  if (!cronJob || !mayAdopt(scheduledJob) || !isOwnedBy(cronJob, scheduledJob) || observation.refusals.inheritJob)
    return undefined;
  const isStray = (name: string): boolean =>
    !observation.checkedJobs.has(name) && !jobs.some(({ metadata }) => metadata.name === name);
  const name = cronJob.status?.active?.map(({ name = "" }) => name).find(isStray);
  return name === undefined ? undefined : { kind: "inheritJob", cronJob, name };
}

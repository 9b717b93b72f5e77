import { isManaged } from "../../cronjob/managed.js";
import { isOwnedBy } from "../../kubernetes.js";
import type { Write } from "../plan.js";
import type { Situation } from "../situation.js";
import { mayAdopt } from "./ownership.js";

/** A Job that started before its CronJob was adopted lacks our labels, so no watch shows it until it is given them. */
export function inheritStrayJob({
  scheduledJob,
  cronJob,
  jobs,
  lookedUp,
}: Pick<Situation, "scheduledJob" | "cronJob" | "jobs" | "lookedUp">): Write | undefined {
  if (!cronJob || !mayAdopt(scheduledJob) || !isOwnedBy(cronJob, scheduledJob)) return undefined;
  const isStray = (name: string): boolean =>
    !lookedUp.strays.has(name) &&
    !jobs.some((job) => job.metadata.name === name && (!job.isObserved || isManaged(job)));
  const name = cronJob.status?.active?.map(({ name = "" }) => name).find(isStray);
  return name === undefined ? undefined : { kind: "inheritJob", cronJob, name };
}

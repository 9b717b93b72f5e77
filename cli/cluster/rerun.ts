import { randomUUID } from "node:crypto";
import { zoneOf } from "../../core/calendar/zone.js";
import { InputError } from "../../core/errors.js";
import { ANNOTATIONS, runJobName } from "../../core/names.js";
import { refusalOfTrigger, requestId } from "../../core/requests.js";
import { isAwaited } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { findOccurrenceToRerun } from "../../core/stops-and-reruns.js";
import { readTime, type WrittenTime } from "../../core/written-time.js";
import { confirmRerun } from "../confirm.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { followRun, tellVerdict, verdictIn } from "./follow-run.js";
import { waitFor } from "./poll.js";
import { request } from "./requests.js";

export interface RerunOptions extends ClusterOptions {
  at?: WrittenTime;
  wait?: boolean;
}

/** An ordinary start is far quicker. */
const START_SECONDS = 30;

export async function rerun(name: string, { at, wait, ...options }: RerunOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.scheduledJob(name);
  const scheduledTime = findOccurrenceToRerun(scheduledJob, scheduledJob.status, at);
  await confirmRerun(scheduledJob.status?.runs, scheduledTime);
  const check = (current: ScheduledJob): void => {
    findOccurrenceToRerun(current, current.status, readTime(scheduledTime));
    const refusal = refusalOfTrigger(
      current.status?.active?.filter((run) => isAwaited(run) && !run.admitted).length ?? 0,
    );
    if (refusal) throw new InputError(refusal);
  };
  const value = requestId(scheduledJob.metadata, `${scheduledTime}/${randomUUID()}`);
  const jobName = runJobName(scheduledJob.metadata, "Rerun", value);
  const commentary = new Commentary(cluster, jobName);
  const taken = await request(cluster, scheduledJob, { key: ANNOTATIONS.rerun, value, check, commentary });
  if (![...(taken.status?.active ?? []), ...(taken.status?.runs ?? [])].some((run) => run.jobName === jobName)) {
    check(taken);
    throw new InputError(
      `The operator has refused the rerun. See why: kubectl events -n ${cluster.namespace} --for sj/${scheduledJob.metadata.name}`,
    );
  }

  (wait ? tell : print)(
    `Rerunning ${name} for ${zoneOf(scheduledJob.spec).show(scheduledTime)}. Its Job is ${jobName}.`,
  );
  if (wait) return tellVerdict(await followRun(cluster, scheduledJob, jobName, commentary));
  const current = await waitFor("the run to start", START_SECONDS, async () => {
    const job = await cluster.refresh(scheduledJob);
    const run = job.status?.active?.find((run) => run.jobName === jobName);
    return !run || run.admitted || (run.waiting && run.waiting.reason !== "Starting") ? job : undefined;
  });
  if (!current) return tell(`It has not started yet. See: cronward describe ${name} -n ${cluster.namespace}`);
  await commentary.update(current);
  tellVerdict(verdictIn(current, jobName));
}

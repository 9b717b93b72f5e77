import { randomUUID } from "node:crypto";
import { InputError } from "../../core/errors.js";
import type { Job } from "../../core/kubernetes.js";
import { ANNOTATIONS, runJobName } from "../../core/names.js";
import { requestId } from "../../core/requests.js";
import { checkPayload } from "../../core/resource/limits.js";
import { describeEnd } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Run } from "../../core/resource/status.js";
import { PATHS } from "../../kube/resources.js";
import { plainLine } from "../../core/plain-text.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { exitCodeOf } from "../verdicts.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { followJob } from "./logs.js";
import { waitFor } from "./poll.js";
import { request } from "./requests.js";

export interface TriggerOptions extends ClusterOptions {
  wait?: boolean;
  payload?: unknown;
}

export async function trigger(name: string, { wait, payload, ...options }: TriggerOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.scheduledJob(name);
  if (payload !== undefined) checkPayload({ job: scheduledJob.spec.job, payload });
  const value = requestId(scheduledJob.metadata, randomUUID());
  const jobName = runJobName(scheduledJob.metadata, "Manual", value);
  const commentary = new Commentary(cluster, jobName);
  const annotations = {
    [ANNOTATIONS.trigger]: value,
    [ANNOTATIONS.triggerPayload]: payload === undefined ? null : JSON.stringify({ trigger: value, payload }),
  };
  await request(cluster, scheduledJob, { key: ANNOTATIONS.trigger, annotations, commentary });

  (wait ? tell : print)(`Triggered ${name}. Its Job is ${jobName}.`);
  const run = wait
    ? await follow(cluster, scheduledJob, jobName, commentary)
    : verdictIn(await cluster.refresh(scheduledJob), jobName);
  if (!run) return;
  tell(plainLine(describeEnd(run)));
  process.exitCode = exitCodeOf(run);
}

async function follow(
  cluster: Cluster,
  scheduledJob: ScheduledJob,
  jobName: string,
  commentary: Commentary,
): Promise<Run | undefined> {
  const findJob = (): Promise<Job | undefined> => cluster.client.find(PATHS.jobs(cluster.namespace, jobName));
  const findVerdict = async (): Promise<Run | undefined> => {
    const current = await cluster.refresh(scheduledJob);
    const run = verdictIn(current, jobName);
    if (!run) await commentary.update(current);
    return run;
  };
  await waitFor("the run's Job", Infinity, async () => (await findJob()) ?? (await findVerdict()));
  const job = await findJob();
  if (job) await followJob(cluster, scheduledJob, job, commentary);
  return waitFor("the verdict", Infinity, findVerdict);
}

function verdictIn({ metadata, status }: ScheduledJob, jobName: string): Run | undefined {
  const { runs = [], active = [] } = status ?? {};
  const run = runs.find((run) => run.jobName === jobName);
  if (run || active.some((run) => run.jobName === jobName)) return run;
  throw new InputError(`The run has left the job's history. See: kubectl events --for sj/${metadata.name}`);
}

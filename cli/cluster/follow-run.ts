// Sees through a run that the user has asked for.
import { InputError } from "../../core/errors.js";
import type { Job } from "../../core/kubernetes.js";
import { plainLine } from "../../core/plain-text.js";
import { describeEnd } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Run } from "../../core/resource/status.js";
import { PATHS } from "../../kube/resources.js";
import { tell } from "../output.js";
import { exitCodeOf } from "../verdicts.js";
import type { Cluster } from "./cluster.js";
import type { Commentary } from "./commentary.js";
import { followJob } from "./job-log.js";
import { waitFor } from "./poll.js";

/** Streams the log, and resolves to the verdict. */
export async function followRun(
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

export function verdictIn({ metadata, status }: ScheduledJob, jobName: string): Run | undefined {
  const { runs = [], active = [] } = status ?? {};
  const run = runs.find((run) => run.jobName === jobName);
  if (run || active.some((run) => run.jobName === jobName)) return run;
  throw new InputError(
    `The run has ended, but the job keeps too few verdicts to show this one. See: kubectl events -n ${metadata.namespace} --for sj/${metadata.name}`,
  );
}

/** If the run has ended, the command ends as it did. */
export function tellVerdict(run: Run | undefined): void {
  if (!run) return;
  tell(plainLine(describeEnd(run)));
  process.exitCode = exitCodeOf(run);
}

import { jobNamed, jobsOf } from "../../client/jobs.js";
import { podsWithLog } from "../../client/pod-logs.js";
import { isFinished } from "../../core/cronjob/jobs.js";
import { isObserved } from "../../core/observing.js";
import { describeKeptJobs } from "../../core/policy/keep.js";
import { InputError } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import { createdAt, type Job } from "../../core/kubernetes.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ApiError } from "../../kube/api-error.js";
import { keyOf } from "../../kube/resources.js";
import { plainLine } from "../../core/plain-text.js";
import { explain } from "../explain.js";
import type { ArchiveOptions, SelectorOptions } from "../options.js";
import { tell, writePatiently } from "../output.js";
import { ArchivedLogs } from "./archive/logs.js";
import { describeJobs } from "./chosen-jobs.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { followJob, printLastAttempts } from "./job-log.js";
import { poll } from "./poll.js";
import { describeNoJobs, selectedJobs } from "./selection.js";

export interface LogsOptions extends ArchiveOptions, SelectorOptions {
  follow?: boolean;
  run?: string;
}

const KEPT_BY_CRONJOB = "Its CronJob's history limits and ttlSecondsAfterFinished say which Jobs and logs are kept.";

export async function logs(name: string | undefined, options: LogsOptions): Promise<void> {
  const cluster = new Cluster(options);
  const archive = new ArchivedLogs(cluster, options);
  if (name === undefined) return logsOfEach(cluster, archive, options);
  const scheduledJob = await cluster.findScheduledJob(name);
  if (scheduledJob) return logsOf(cluster, archive, scheduledJob, options, name);
  const query = { namespace: cluster.namespace, name: resourceNameOf(name), run: options.run };
  return archive.print(query, undefined, () => cluster.noSuchJob(name));
}

/** With headings as `tail` has them. One job that has no log does not keep the others' back. */
async function logsOfEach(cluster: Cluster, archive: ArchivedLogs, options: LogsOptions): Promise<void> {
  const namespace = cluster.namespaceOrAll;
  const jobs = await selectedJobs(cluster, { namespace, selector: options.selector });
  if (jobs.length === 0) throw new InputError(describeNoJobs({ namespace }));
  const lacking: ScheduledJob[] = [];
  for (const [index, job] of jobs.entries()) {
    await writePatiently(`${index > 0 ? "\n" : ""}==> ${namespace ? job.metadata.name : keyOf(job.metadata)} <==\n`);
    await logsOf(cluster, archive, job, options).catch((error: unknown) => {
      if (!(error instanceof InputError || error instanceof ApiError)) throw error;
      tell(plainLine(explain(error)));
      lacking.push(job);
    });
  }
  if (lacking.length > 0) throw new InputError(`No log was printed for ${describeJobs(lacking, namespace)}.`);
}

/** @param name As the user wrote it. */
async function logsOf(
  cluster: Cluster,
  archive: ArchivedLogs,
  scheduledJob: ScheduledJob,
  options: LogsOptions,
  name = scheduledJob.metadata.name,
): Promise<void> {
  const { namespace } = scheduledJob.metadata;
  const printArchived = (run: string | undefined, lack: string): Promise<void> =>
    archive.print({ namespace, name: scheduledJob.metadata.name, run }, scheduledJob, () =>
      Promise.resolve(new InputError(lack)),
    );
  const findJob = async (): Promise<Job | undefined> =>
    options.run
      ? jobNamed(cluster.client, scheduledJob, options.run)
      : (await jobsOf(cluster.client, scheduledJob))
          .filter((job) => !job.spec.suspend)
          .sort((a, b) => createdAt(b) - createdAt(a))[0];

  let job = await findJob();
  if (!job && options.follow && !options.run) {
    tell(`Waiting for ${name} to run.`);
    job = await poll(Infinity, findJob);
  }
  if (!job) return printArchived(options.run, `${name} ${describeLackOfJob(scheduledJob, options.run)}`);
  const commentary = new Commentary(cluster, job.metadata.name);
  if (options.follow && !isFinished(job)) return followJob(cluster, scheduledJob, job, commentary);

  const pods = await podsWithLog(cluster.client, scheduledJob, job);
  if (pods.length === 0) {
    await commentary.update(scheduledJob);
    const lack = `The Job ${job.metadata.name} ${describeLackOfPods(job)} See: cronward history ${name} -n ${namespace}`;
    if (isFinished(job)) return printArchived(job.metadata.name, lack);
    throw new InputError(lack);
  }
  await printLastAttempts(cluster, scheduledJob, job, pods);
}

function describeLackOfJob(scheduledJob: ScheduledJob, run: string | undefined): string {
  const kept = isObserved(scheduledJob) ? KEPT_BY_CRONJOB : describeKeptJobs(scheduledJob.spec);
  if (run) return `has no Job "${run}". ${kept}`;
  return `has no run with a log. Wait for one with -f.${isObserved(scheduledJob) ? ` ${kept}` : ""}`;
}

function describeLackOfPods(job: Job): string {
  return job.status?.failed && job.spec.template.spec?.restartPolicy === "OnFailure"
    ? "has no pod left: with restartPolicy: OnFailure, Kubernetes deletes it when the Job fails. With Never, its log would stay."
    : "has no pod that has started.";
}

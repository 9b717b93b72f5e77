import { jobNamed, jobsOf } from "../../client/jobs.js";
import { lastPodWithLog, openLog, podsWithLog } from "../../client/pod-logs.js";
import {
  followedContainersOf,
  hasSeveralPods,
  mainStatusOf,
  tellingContainerOf,
} from "../../core/cronjob/containers.js";
import { attemptsOf, type Attempt } from "../../core/cronjob/restarts.js";
import { isFinished } from "../../core/cronjob/jobs.js";
import { isObserved } from "../../core/observing.js";
import { describeKeptJobs } from "../../core/policy/keep.js";
import { InputError } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import { timeZoneOf } from "../../core/job-timing.js";
import { createdAt, type Job, type Pod } from "../../core/kubernetes.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ApiError, hasCode } from "../../kube/api-error.js";
import { keyOf, PATHS } from "../../kube/resources.js";
import { plainLine } from "../../core/plain-text.js";
import { explain } from "../explain.js";
import type { ArchiveOptions, SelectorOptions } from "../options.js";
import { logOutputFor } from "../log-output.js";
import { tell, writePatiently } from "../output.js";
import { ArchivedLogs } from "./archive/logs.js";
import { describeJobs } from "./chosen-jobs.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { poll, waitFor } from "./poll.js";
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
  return archive.print(query, undefined, await cluster.noSuchJob(name));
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
    archive.print({ namespace, name: scheduledJob.metadata.name, run }, scheduledJob, new InputError(lack));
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
  if (!job) {
    const kept = isObserved(scheduledJob) ? KEPT_BY_CRONJOB : describeKeptJobs(scheduledJob.spec);
    return printArchived(
      options.run,
      options.run
        ? `${name} has no Job "${options.run}". ${kept}`
        : `${name} has no run with a log. Wait for one with -f.${isObserved(scheduledJob) ? ` ${kept}` : ""}`,
    );
  }
  const commentary = new Commentary(cluster, job.metadata.name);
  if (options.follow && !isFinished(job)) return followJob(cluster, scheduledJob, job, commentary);

  const pods = await podsWithLog(cluster.client, scheduledJob, job);
  if (pods.length === 0) {
    await commentary.update(scheduledJob);
    const lack = `The Job ${job.metadata.name} ${describeLackOfPods(job)} See: cronward history ${name} -n ${namespace}`;
    if (isFinished(job)) return printArchived(job.metadata.name, lack);
    throw new InputError(lack);
  }
  for (const pod of hasSeveralPods(job) ? pods : pods.slice(-1)) {
    const container = tellingContainerOf(job, pod);
    await printLog(cluster, scheduledJob, job, pod, { container, ...attemptsOf(pod, container).at(-1) });
  }
}

function describeLackOfPods(job: Job): string {
  return job.status?.failed && job.spec.template.spec?.restartPolicy === "OnFailure"
    ? "has no pod left: with restartPolicy: OnFailure, Kubernetes deletes it when the Job fails. With Never, its log would stay."
    : "has no pod that has started.";
}

/** Prints each attempt's logs as they come, until the Job has ended or gone. */
export async function followJob(
  cluster: Cluster,
  scheduledJob: ScheduledJob,
  job: Job,
  commentary: Commentary,
): Promise<void> {
  const printed = new Set<string>();
  const isOver = async (): Promise<boolean> => {
    const current = await cluster.client.find<Job>(PATHS.jobs(job.metadata.namespace, job.metadata.name));
    if (!current || isFinished(current)) return true;
    await commentary.update(await cluster.refresh(scheduledJob));
    return false;
  };
  await waitFor(
    "the run to start",
    Infinity,
    async () => (await lastPodWithLog(cluster.client, scheduledJob, job)) ?? isOver(),
  );
  await poll(Infinity, async () => {
    const wasOver = await isOver();
    for (const pod of await podsWithLog(cluster.client, scheduledJob, job)) {
      for (const container of followedContainersOf(job, pod)) {
        for (const attempt of attemptsOf(pod, container)) {
          const id = `${pod.metadata.uid} ${container} ${attempt.number}`;
          if (printed.has(id)) continue;
          printed.add(id);
          await printLog(cluster, scheduledJob, job, pod, { container, ...attempt, follow: true }).catch(tellOfLostLog);
        }
      }
    }
    return wasOver;
  });
}

/** A pod can go before its log is opened. The run still has a result to wait for. */
function tellOfLostLog(error: unknown): void {
  if (!hasCode(error, 400, 404)) throw error;
  tell(plainLine(`The log is gone: ${error.message}`));
}

async function printLog(
  cluster: Cluster,
  scheduledJob: ScheduledJob,
  job: Job,
  pod: Pod,
  { number = 1, ...query }: Partial<Attempt> & { container?: string; follow?: true },
): Promise<void> {
  const isObvious = query.container === mainStatusOf(job, pod)?.name && followedContainersOf(job, pod).length === 1;
  const heading = [
    hasSeveralPods(job) && `pod ${pod.metadata.name}`,
    !isObvious && `container ${query.container}`,
    number > 1 && `attempt ${number}`,
  ]
    .filter(Boolean)
    .join(", ");
  if (heading) tell(`${heading.charAt(0).toUpperCase()}${heading.slice(1)}:`);
  const output = logOutputFor({ timeZone: timeZoneOf(scheduledJob) });
  for await (const bytes of await openLog(cluster.client, job, pod, query))
    await writePatiently(output.add(bytes as Buffer));
  await writePatiently(output.end());
}

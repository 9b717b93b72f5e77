// The jobs that `toggle` and `silence` annotate one by one: a named one, those with some labels, or all.
import { scheduledJobPaths } from "../../client/paths.js";
import type { AnnotationChanges } from "../../core/authors.js";
import { counted } from "../../core/counted.js";
import { InputError, messageOf } from "../../core/errors.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { someOf } from "../../core/text.js";
import { ignoring } from "../../kube/api-error.js";
import { keyOf } from "../../kube/resources.js";
import type { ClusterOptions, SelectorOptions } from "../options.js";
import { withProgress } from "../progress.js";
import type { Cluster } from "./cluster.js";
import { describeNoJobs, selectedJobs } from "./selection.js";

export interface ChoiceOptions extends ClusterOptions, SelectorOptions {
  all?: boolean;
}

export interface Choice {
  jobs: ScheduledJob[];
  description: string;
  /** Those of them that still exist, as they are now. */
  refresh: () => Promise<ScheduledJob[]>;
}

export async function chooseJobs(cluster: Cluster, name: string | undefined, options: ChoiceOptions): Promise<Choice> {
  if (name !== undefined) {
    const job = await cluster.scheduledJob(name);
    return { jobs: [job], description: name, refresh: async () => [await cluster.refresh(job)] };
  }
  const namespace = cluster.namespaceOrAll;
  const jobs = await selectedJobs(cluster, { namespace, selector: options.selector });
  if (jobs.length === 0) throw new InputError(describeNoJobs({ namespace }));
  const uids = new Set(jobs.map(({ metadata }) => metadata.uid));
  return {
    jobs,
    description: describeJobs(jobs, namespace),
    refresh: async () => (await cluster.scheduledJobs(namespace)).filter(({ metadata }) => uids.has(metadata.uid)),
  };
}

/** @param namespace The one that all are in. */
export function describeJobs(jobs: ScheduledJob[], namespace: string | undefined, noun = "job"): string {
  const names = jobs.map(({ metadata }) => (namespace ? metadata.name : keyOf(metadata)));
  return `${counted(jobs.length, noun)} (${someOf(names)})`;
}

/** Works out every change first, so that bad input changes no job. One job's refusal does not spare the others. */
export async function annotateEach(
  { client }: Cluster,
  jobs: ScheduledJob[],
  changesFor: (job: ScheduledJob) => AnnotationChanges,
): Promise<void> {
  const changes = jobs.map((job) => ({ ...job.metadata, annotations: changesFor(job) }));
  const refusals: { key: string; error: unknown }[] = [];
  await withProgress("Annotating", async (say) => {
    for (const [index, { namespace, name, annotations }] of changes.entries()) {
      say(`Annotating: ${index} of ${counted(jobs.length, "job")}`);
      await client
        .patch(scheduledJobPaths(namespace, name), { metadata: { annotations } })
        .catch(ignoring(404))
        .catch((error: unknown) => refusals.push({ key: keyOf({ namespace, name }), error }));
    }
  });
  const [first] = refusals;
  if (!first) return;
  if (refusals.length === jobs.length) throw first.error;
  const done = `${jobs.length - refusals.length} of ${jobs.length} jobs are changed`;
  throw new InputError(`${done}, but not ${refusals.map(({ key }) => key).join(", ")}: ${messageOf(first.error)}`);
}

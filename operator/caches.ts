import type { Logger } from "pino";
import { messageOf } from "../core/errors.js";
import type { CronJob, Job, Pod } from "../core/kubernetes.js";
import { API_VERSION, cronJobName, LABELS, MANAGED_SELECTOR, PLURAL } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { disabledReason, findDisabled, type Disabled } from "../core/toggle.js";
import type { Client, Query } from "../kube/client.js";
import { keyOf, PATHS, pathsOf, type KubeObject } from "../kube/resources.js";
import { Store } from "../kube/store.js";
import { Watch } from "../kube/watch.js";
import type { Settings } from "./settings.js";
import { slimCronJob, slimJob, slimPod, slimScheduledJob, slimToggle } from "./slim.js";

export const scheduledJobPaths = pathsOf(API_VERSION, PLURAL);

/** The key of a ScheduledJob's CronJob, by which its Jobs and pods are found too. */
function familyOf({ metadata: { namespace, name } }: ScheduledJob): string {
  return keyOf({ namespace, name: cronJobName(name) });
}

function labelledFamilyOf({ metadata: { namespace, labels } }: KubeObject): string {
  return keyOf({ namespace, name: labels?.[LABELS.scheduledJob] ?? "" });
}

/** The operator's view of the cluster, kept current by watches. */
export class Caches {
  readonly scheduledJobs = new Store<ScheduledJob>(slimScheduledJob);
  readonly cronJobs = new Store<CronJob>(slimCronJob);
  readonly jobs = new Store<Job>(slimJob);
  readonly pods = new Store<Pod>(slimPod);
  private readonly namespaces = new Store(slimToggle);
  private readonly configMaps = new Store(slimToggle);

  private readonly scheduledJobsIn = this.scheduledJobs.index(familyOf);
  private readonly jobsIn = this.jobs.index(labelledFamilyOf);
  private readonly podsIn = this.pods.index(labelledFamilyOf);

  constructor(private readonly settings: Pick<Settings, "namespace" | "instance">) {}

  /** Starts the watches, which end with the signal. Resolves when every cache is whole. */
  async fill(client: Client, log: Logger, signal: AbortSignal): Promise<void> {
    const watch = <T extends KubeObject>(store: Store<T>, path: string, selectors?: Query): Promise<void> => {
      const onTrouble = (error: unknown): void => log.warn({ path, error: messageOf(error) }, "Watch interrupted");
      const started = new Watch(client, store, { path, selectors, onTrouble });
      return Promise.race([started.synced, started.run(signal)]);
    };
    const { namespace, instance } = this.settings;
    const managed = { labelSelector: MANAGED_SELECTOR };
    // First, so that no other cache is older than a status that an earlier leader wrote.
    await watch(this.scheduledJobs, scheduledJobPaths());
    await Promise.all([
      watch(this.cronJobs, PATHS.cronJobs(), managed),
      watch(this.jobs, PATHS.jobs(), managed),
      watch(this.pods, PATHS.pods(), managed),
      watch(this.namespaces, PATHS.namespaces()),
      watch(this.configMaps, PATHS.configMaps(namespace), { fieldSelector: `metadata.name=${instance}` }),
    ]);
  }

  /** Calls `wake` with the key of each ScheduledJob that a change may concern. */
  onChange(wake: (key: string) => void): void {
    const wakeAll = (jobs: ScheduledJob[]): void => jobs.forEach(({ metadata }) => wake(keyOf(metadata)));
    const follow = <T extends KubeObject>(store: Store<T>, concerned: (object: T) => ScheduledJob[]): void =>
      store.onChange((...versions) => wakeAll(versions.flatMap((object) => (object ? concerned(object) : []))));
    const followToggle = (store: Store<KubeObject>, concerns: (job: ScheduledJob, name?: string) => boolean): void =>
      store.onChange((current, previous) => {
        if (disabledReason(current?.metadata.annotations) === disabledReason(previous?.metadata.annotations)) return;
        wakeAll(this.scheduledJobs.all().filter((job) => concerns(job, (current ?? previous)?.metadata.name)));
      });

    follow(this.scheduledJobs, (job) => [job]);
    follow(this.cronJobs, ({ metadata }) => this.scheduledJobsIn(keyOf(metadata)));
    follow(this.jobs, (job) => this.scheduledJobsIn(labelledFamilyOf(job)));
    follow(this.pods, (pod) => this.scheduledJobsIn(labelledFamilyOf(pod)));
    followToggle(this.namespaces, (job, namespace) => job.metadata.namespace === namespace);
    followToggle(this.configMaps, () => true);
  }

  childrenOf(scheduledJob: ScheduledJob): { cronJob?: CronJob; jobs: Job[]; pods: Pod[] } {
    const family = familyOf(scheduledJob);
    return { cronJob: this.cronJobs.get(family), jobs: this.jobsIn(family), pods: this.podsIn(family) };
  }

  disabled({ metadata }: ScheduledJob): Disabled | undefined {
    const { namespace, instance } = this.settings;
    return findDisabled({
      cluster: this.configMaps.get(keyOf({ namespace, name: instance }))?.metadata.annotations,
      namespace: this.namespaces.get(metadata.namespace)?.metadata.annotations,
      job: metadata.annotations,
    });
  }
}

import type { Logger } from "pino";
import { leaseNameOf, lockIdOf } from "../core/cronjob/labels.js";
import type { LockObservation, Observation } from "../core/decision/observation.js";
import { messageOf } from "../core/errors.js";
import type { CronJob, Job, Lease, Pod } from "../core/kubernetes.js";
import { API_VERSION, cronJobName, LABELS, MANAGED_SELECTOR, PLURAL } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { disabledReason, findDisabled, type Disabled } from "../core/toggle.js";
import type { Client, Query } from "../kube/client.js";
import { keyOf, PATHS, pathsOf, type KubeObject } from "../kube/resources.js";
import { Store } from "../kube/store.js";
import { Watch } from "../kube/watch.js";
import { Departed } from "./departed.js";
import type { Settings } from "./settings.js";
import { slimCronJob, slimJob, slimLease, slimPod, slimScheduledJob, slimToggle } from "./slim.js";

export const scheduledJobPaths = pathsOf(API_VERSION, PLURAL);

/** The key of a ScheduledJob's CronJob, by which its Jobs and pods are found too. */
function familyOf({ metadata: { namespace, name } }: ScheduledJob): string {
  return keyOf({ namespace, name: cronJobName(name) });
}

function labelledFamilyOf({ metadata: { namespace, labels } }: KubeObject): string {
  return keyOf({ namespace, name: labels?.[LABELS.scheduledJob] ?? "" });
}

/** A lock holds within one namespace, whatever a label claims. */
function lockGroup(namespace: string | undefined, lockId: string | undefined): string | undefined {
  return lockId && `lock:${namespace}/${lockId}`;
}

function labelledLockOf({ metadata: { namespace, labels } }: KubeObject): string | undefined {
  return lockGroup(namespace, labels?.[LABELS.lock]);
}

function wantedLockOf({ metadata: { namespace, name }, spec }: ScheduledJob): string | undefined {
  return lockGroup(namespace, lockIdOf(name, spec));
}

/** The operator's view of the cluster, kept current by watches. */
export class Caches {
  readonly scheduledJobs = new Store<ScheduledJob>(slimScheduledJob);
  readonly cronJobs = new Store<CronJob>(slimCronJob);
  readonly jobs = new Store<Job>(slimJob);
  readonly pods = new Store<Pod>(slimPod);
  readonly leases = new Store<Lease>(slimLease);
  private readonly namespaces = new Store(slimToggle);
  private readonly configMaps = new Store(slimToggle);

  private readonly scheduledJobsIn = this.scheduledJobs.index(familyOf);
  private readonly jobsIn = this.jobs.index(labelledFamilyOf);
  private readonly podsIn = this.pods.index(labelledFamilyOf);
  private readonly leasesIn = this.leases.index(labelledFamilyOf);
  private readonly scheduledJobsWanting = this.scheduledJobs.index(wantedLockOf);
  private readonly cronJobsWith = this.cronJobs.index(labelledLockOf);
  private readonly jobsWith = this.jobs.index(labelledLockOf);
  private readonly podsWith = this.pods.index(labelledLockOf);
  private readonly departedJobs = new Departed(this.jobs, (job) => [labelledFamilyOf(job), labelledLockOf(job)]);
  private readonly departedPods = new Departed(this.pods, (pod) => [labelledFamilyOf(pod)]);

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
    // Likewise before the Jobs: a Lease whose Job we do not have counts as free.
    await watch(this.leases, PATHS.leases(), managed);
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

    const byLabels = (object: KubeObject): ScheduledJob[] => [
      ...this.scheduledJobsIn(labelledFamilyOf(object)),
      ...this.sharing(labelledLockOf(object)),
    ];
    follow(this.scheduledJobs, (job) => [job, ...this.sharing(wantedLockOf(job))]);
    follow(this.cronJobs, (cronJob) => [
      ...this.scheduledJobsIn(keyOf(cronJob.metadata)),
      ...this.sharing(labelledLockOf(cronJob)),
    ]);
    follow(this.jobs, byLabels);
    follow(this.pods, byLabels);
    follow(this.leases, byLabels);
    followToggle(this.namespaces, (job, namespace) => job.metadata.namespace === namespace);
    followToggle(this.configMaps, () => true);
  }

  childrenOf(scheduledJob: ScheduledJob): Pick<Observation, "cronJob" | "jobs" | "pods" | "leases"> {
    const family = familyOf(scheduledJob);
    return {
      cronJob: this.cronJobs.get(family),
      jobs: this.departedJobs.with(this.jobsIn(family), family),
      pods: this.departedPods.with(this.podsIn(family), family),
      leases: this.leasesIn(family),
    };
  }

  lockOf(scheduledJob: ScheduledJob, lockId: string): LockObservation {
    const { namespace, uid } = scheduledJob.metadata;
    const group = lockGroup(namespace, lockId) ?? "";
    const lease = this.leases.get(keyOf({ namespace, name: leaseNameOf(lockId) }));
    const leased = this.jobs.get(keyOf({ namespace, name: lease?.metadata.ownerReferences?.[0]?.name ?? "" }));
    return {
      peers: this.sharing(group)
        .filter(({ metadata }) => metadata.uid !== uid && !metadata.deletionTimestamp)
        .map((peer) => ({ scheduledJob: peer, cronJob: this.cronJobs.get(familyOf(peer)) })),
      jobs: this.departedJobs.with([...new Set([...this.jobsWith(group), ...(leased ? [leased] : [])])], group),
      pods: this.podsWith(group),
      lease,
    };
  }

  /** The other jobs that our writes for this one may concern. */
  peersOf(scheduledJob: ScheduledJob): ScheduledJob[] {
    const cronJob = this.cronJobs.get(familyOf(scheduledJob));
    const sharing = [...this.sharing(wantedLockOf(scheduledJob)), ...this.sharing(cronJob && labelledLockOf(cronJob))];
    return sharing.filter(({ metadata }) => metadata.uid !== scheduledJob.metadata.uid);
  }

  private sharing(group: string | undefined): ScheduledJob[] {
    if (!group) return [];
    const byCronJob = this.cronJobsWith(group).flatMap(({ metadata }) => this.scheduledJobsIn(keyOf(metadata)));
    return [...new Set([...this.scheduledJobsWanting(group), ...byCronJob])];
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

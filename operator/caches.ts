import { isDeepStrictEqual } from "node:util";
import { zoneOf } from "../core/calendar/zone.js";
import { leaseNameOf, lockIdOf } from "../core/cronjob/labels.js";
import { serviceAccountOf } from "../core/cronjob/pod.js";
import { lineOf } from "../core/decision/admission/line.js";
import type { LockObservation, Observation } from "../core/decision/observation.js";
import { calendarsNamedIn } from "../core/job-options.js";
import type { CronJob, Job, Lease, Pod } from "../core/kubernetes.js";
import { cronJobName, LABELS } from "../core/names.js";
import type { CalendarResource, CalendarSpec } from "../core/resource/calendar.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { findDisabled } from "../core/toggle.js";
import { keyOf, type KubeObject } from "../kube/resources.js";
import { Store } from "../kube/store.js";
import { Quotas } from "./archiving/quotas.js";
import { Chains } from "./chains.js";
import { Departed } from "./departed.js";
import { Observed } from "./observed.js";
import { labelledPoolOf, ownerKeyOf, Pools } from "./pools.js";
import { PRIORITY, type Priority, type Wake } from "./priority.js";
import type { Settings } from "./settings.js";
import { SharerWakes } from "./sharer-wakes.js";
import {
  slimCalendar,
  slimLease,
  slimScheduledJob,
  slimServiceAccount,
  slimToggle,
  type ServiceAccount,
} from "./slim.js";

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

function accountKeyOf({ metadata: { namespace }, spec }: ScheduledJob): string {
  return keyOf({ namespace, name: serviceAccountOf(spec) });
}

function wasEdited({ metadata: current }: ScheduledJob, { metadata: previous }: ScheduledJob): boolean {
  return current.generation !== previous.generation || !isDeepStrictEqual(current.annotations, previous.annotations);
}

/** The operator's view of the cluster, kept current by watches. */
export class Caches {
  private readonly scopeOf = ({ metadata }: KubeObject): string =>
    this.settings.watchNamespaces.length > 0 ? (metadata.namespace ?? metadata.name) : "";
  private readonly wholeScopes = new Set<string>();
  private wake: Wake = () => {};

  readonly scheduledJobs = new Store<ScheduledJob>(slimScheduledJob, this.scopeOf);
  private readonly observed: Observed = new Observed(this);
  readonly cronJobs = new Store<CronJob>(this.observed.slimCronJob, this.scopeOf);
  readonly jobs = new Store<Job>(this.observed.slimJob, this.scopeOf, this.observed.wantsJob);
  readonly pods = new Store<Pod>(this.observed.slimPod, this.scopeOf, this.observed.wantsPod);
  readonly leases = new Store<Lease>(slimLease, this.scopeOf);
  readonly serviceAccounts = new Store<ServiceAccount>(slimServiceAccount, this.scopeOf);
  readonly namespaces = new Store(slimToggle, this.scopeOf);
  readonly configMaps = new Store(slimToggle);
  readonly calendars = new Store<CalendarResource>(slimCalendar, this.scopeOf);
  /** Those of the release's namespace, which may not be among the watched ones. */
  readonly sharedCalendars = new Store<CalendarResource>(slimCalendar);

  private readonly scheduledJobsIn = this.scheduledJobs.index(familyOf);
  private readonly jobsIn = this.jobs.index(labelledFamilyOf);
  private readonly podsIn = this.pods.index(labelledFamilyOf);
  private readonly leasesIn = this.leases.index(labelledFamilyOf);
  private readonly scheduledJobsWanting = this.scheduledJobs.index(wantedLockOf);
  private readonly scheduledJobsRunningAs = this.scheduledJobs.index(accountKeyOf);
  private readonly cronJobsWith = this.cronJobs.index(labelledLockOf);
  private readonly jobsWith = this.jobs.index(labelledLockOf);
  private readonly podsWith = this.pods.index(labelledLockOf);
  private readonly departedJobs = new Departed(this.jobs, (job) => [
    labelledFamilyOf(job),
    labelledLockOf(job),
    labelledPoolOf(job),
  ]);
  private readonly departedPods = new Departed(this.pods, (pod) => [labelledFamilyOf(pod)]);
  private readonly sharerWakes = new SharerWakes(
    (group) => this.sharing(group),
    (sharers) => lineOf(sharers, Date.now()),
    (jobs, priority) => this.wakeAll(jobs, priority),
  );
  readonly chains = new Chains(this.scheduledJobs, (jobs, priority) => this.wakeAll(jobs, priority));
  readonly pools = new Pools(this, this.departedJobs, (jobs, priority) => this.wakeAll(jobs, priority));
  readonly quotas = new Quotas(this.scheduledJobs, this.scopeOf, (jobs, priority) => this.wakeAll(jobs, priority));

  constructor(
    private readonly settings: Pick<Settings, "namespace" | "instance" | "watchNamespaces"> &
      Partial<Pick<Settings, "installation">>,
  ) {}

  /** Notes that each cache has its first list for a scope, and wakes the jobs in it. */
  markWhole(scope: string): void {
    this.wholeScopes.add(scope);
    this.wakeAll(
      this.scheduledJobs.all().filter((job) => this.scopeOf(job) === scope),
      PRIORITY.sweep,
    );
  }

  /** Until then, what a cache lacks may well exist. */
  isWholeFor(job: ScheduledJob): boolean {
    return this.wholeScopes.has(this.scopeOf(job));
  }

  watchingSince(job: ScheduledJob): number {
    return this.jobs.listedAt(this.scopeOf(job));
  }

  awaitsSuspension(job: ScheduledJob): boolean {
    const cronJob = this.cronJobOf(job);
    if (!cronJob || cronJob.spec.suspend || job.spec.observe) return false;
    const reading = { zone: zoneOf(job.spec), now: Date.now() };
    return (
      job.spec.suspend || findDisabled({ ...this.togglesOf(job), job: job.metadata }, reading).disabled !== undefined
    );
  }

  private wakeAll(jobs: ScheduledJob[], priority: Priority): void {
    for (const job of jobs.filter((job) => this.isWholeFor(job))) {
      this.wake(keyOf(job.metadata), this.awaitsSuspension(job) ? PRIORITY.suspension : priority);
    }
  }

  /** Calls `wake` for each ScheduledJob that a change may concern. */
  onChange(wake: Wake): void {
    this.wake = wake;
    const byLabels = (object: KubeObject): ScheduledJob[] => this.scheduledJobsIn(labelledFamilyOf(object));
    this.followEditsAndChains();
    this.follow(this.scheduledJobs, (job) => [job], wantedLockOf);
    this.follow(this.cronJobs, (cronJob) => this.scheduledJobsIn(keyOf(cronJob.metadata)));
    this.follow(this.jobs, byLabels);
    this.follow(this.pods, byLabels);
    this.follow(this.leases, byLabels);
    this.followPullSecrets();
    this.followCalendars(this.calendars, (job, namespace) => job.metadata.namespace === namespace);
    this.followCalendars(this.sharedCalendars, () => true);
    this.followToggle(this.namespaces, (job, namespace) => job.metadata.namespace === namespace);
    this.followToggle(this.configMaps, () => true);
  }

  /** A change wakes the object's owners, and the jobs that share its lock. */
  private follow<T extends KubeObject>(
    store: Store<T>,
    ownersOf: (object: T) => ScheduledJob[],
    lockOf: (object: T) => string | undefined = labelledLockOf,
  ): void {
    store.onChange((...versions) => {
      const objects = versions.filter((object) => object !== undefined);
      this.wakeAll(objects.flatMap(ownersOf), PRIORITY.event);
      for (const group of new Set(objects.map(lockOf))) this.sharerWakes.wake(group);
    });
  }

  private followEditsAndChains(): void {
    this.scheduledJobs.onChange((current, previous) => {
      if (current && previous && wasEdited(current, previous)) this.wakeAll([current], PRIORITY.edit);
      const job = current ?? previous;
      if (job) this.chains.wakeBelow(job);
    });
  }

  private followPullSecrets(): void {
    this.serviceAccounts.onChange((current, previous) => {
      const account = current ?? previous;
      if (!account || isDeepStrictEqual(current?.pullSecrets, previous?.pullSecrets)) return;
      this.wakeAll(this.scheduledJobsRunningAs(keyOf(account.metadata)), PRIORITY.sweep);
    });
  }

  private followCalendars(
    store: Store<CalendarResource>,
    mayUse: (job: ScheduledJob, namespace: string) => boolean,
  ): void {
    store.onChange((current, previous) => {
      const calendar = (current ?? previous)?.metadata;
      if (!calendar) return;
      const mayMeanIt = (job: ScheduledJob): boolean =>
        mayUse(job, calendar.namespace) && calendarsNamedIn(job.spec).includes(calendar.name);
      this.wakeAll(this.scheduledJobs.all().filter(mayMeanIt), PRIORITY.edit);
    });
  }

  private followToggle(store: Store<KubeObject>, concerns: (job: ScheduledJob, name?: string) => boolean): void {
    store.onChange((current, previous) => {
      // The archive's rows need the namespace's UID, so a job that we heard of before its namespace waits for this.
      const isAwaited = !previous && this.settings.installation?.archive;
      const isSame = isDeepStrictEqual(current?.metadata.annotations ?? {}, previous?.metadata.annotations ?? {});
      if (isSame && !isAwaited) return;
      this.wakeAll(
        this.scheduledJobs.all().filter((job) => concerns(job, (current ?? previous)?.metadata.name)),
        PRIORITY.sweep,
      );
    });
  }

  childrenOf(scheduledJob: ScheduledJob): Pick<Observation, "cronJob" | "jobs" | "pods" | "leases"> {
    const family = familyOf(scheduledJob);
    return {
      cronJob: this.cronJobOf(scheduledJob),
      jobs: this.departedJobs.with(this.jobsIn(family), family),
      pods: this.departedPods.with(this.podsIn(family), family),
      leases: this.leasesIn(family),
    };
  }

  /** Too little is kept of a plain CronJob for anything but observing it. */
  private cronJobOf(scheduledJob: ScheduledJob): CronJob | undefined {
    const cronJob = this.cronJobs.get(familyOf(scheduledJob));
    return cronJob && (scheduledJob.spec.observe || !this.observed.isForeign(cronJob)) ? cronJob : undefined;
  }

  get mayObserve(): boolean {
    return this.settings.installation?.mayObserve ?? false;
  }

  accountOf(scheduledJob: ScheduledJob): ServiceAccount | undefined {
    return this.serviceAccounts.get(accountKeyOf(scheduledJob));
  }

  calendarFor({ metadata: { namespace } }: ScheduledJob, name: string): CalendarSpec | undefined {
    const own = this.calendars.get(keyOf({ namespace, name }));
    return (own ?? this.sharedCalendars.get(keyOf({ namespace: this.settings.namespace, name })))?.spec;
  }

  podsLabelledFor(job: Job): Pod[] {
    const family = this.podsIn(labelledFamilyOf(job));
    return family.filter(({ metadata }) => metadata.labels?.[LABELS.jobName] === job.metadata.name);
  }

  lockOf(scheduledJob: ScheduledJob, lockId: string): LockObservation {
    const { namespace, uid } = scheduledJob.metadata;
    const group = lockGroup(namespace, lockId) ?? "";
    const lease = this.leases.get(keyOf({ namespace, name: leaseNameOf(lockId) }));
    const leased = lease && this.jobs.get(ownerKeyOf(lease));
    return {
      peers: this.sharing(group)
        .filter(({ metadata }) => metadata.uid !== uid && !metadata.deletionTimestamp)
        .map((peer) => ({ scheduledJob: peer, cronJob: this.cronJobOf(peer) })),
      jobs: this.departedJobs.with([...new Set([...this.jobsWith(group), ...(leased ? [leased] : [])])], group),
      pods: this.podsWith(group),
      lease,
    };
  }

  /** The watches do not announce our own writes. Returns the function to call once a write for this job is made. */
  prepareToWakePeers(scheduledJob: ScheduledJob): () => void {
    // A write can take the CronJob away from its lock, so that lock is noted beforehand.
    const cronJob = this.cronJobOf(scheduledJob);
    const groups = new Set([wantedLockOf(scheduledJob), cronJob && labelledLockOf(cronJob)]);
    return () => {
      groups.forEach((group) => this.sharerWakes.wake(group, scheduledJob));
      this.pools.wakePeersOf(scheduledJob);
    };
  }

  private sharing(group: string): ScheduledJob[] {
    const byCronJob = this.cronJobsWith(group).flatMap(({ metadata }) => this.scheduledJobsIn(keyOf(metadata)));
    return [...new Set([...this.scheduledJobsWanting(group), ...byCronJob])];
  }

  togglesOf({ metadata }: ScheduledJob): Observation["toggles"] {
    const { namespace, instance } = this.settings;
    return {
      cluster: this.configMaps.get(keyOf({ namespace, name: instance }))?.metadata,
      namespace: this.namespaces.get(metadata.namespace)?.metadata,
    };
  }
}

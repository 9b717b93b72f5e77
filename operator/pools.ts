import { poolLineOf } from "../core/decision/admission/pool-line.js";
import type { PoolObservation } from "../core/decision/observation.js";
import type { Job, Lease, Pod } from "../core/kubernetes.js";
import { LABELS } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { keyOf, type KubeObject } from "../kube/resources.js";
import type { Store } from "../kube/store.js";
import type { Departed } from "./departed.js";
import type { WakeAll } from "./later-wakes.js";
import { SharerWakes } from "./sharer-wakes.js";

interface Stores {
  scheduledJobs: Store<ScheduledJob>;
  jobs: Store<Job>;
  pods: Store<Pod>;
  leases: Store<Lease>;
}

/** A pool holds within one namespace, whatever a label claims. */
function poolGroup(namespace: string | undefined, name: string | undefined): string | undefined {
  return name && `pool:${namespace}/${name}`;
}

export function labelledPoolOf({ metadata: { namespace, labels } }: KubeObject): string | undefined {
  return poolGroup(namespace, labels?.[LABELS.pool]);
}

function wantedPoolOf({ metadata, spec }: ScheduledJob): string | undefined {
  return poolGroup(metadata.namespace, spec.pool?.name);
}

/** The key of the Job that has the Lease. */
export function ownerKeyOf({ metadata: { namespace, ownerReferences } }: Lease): string {
  return keyOf({ namespace, name: ownerReferences?.[0]?.name ?? "" });
}

/** Finds who has to do with a pool, and wakes its jobs when that changes. */
export class Pools {
  private readonly membersOf: (group: string) => ScheduledJob[];
  private readonly jobsOf: (group: string) => Job[];
  private readonly podsOf: (group: string) => Pod[];
  private readonly leasesOf: (group: string) => Lease[];
  private readonly changedAt = new Map<string, number>();
  private readonly wakes: SharerWakes;

  constructor(
    private readonly stores: Stores,
    private readonly departedJobs: Departed<Job>,
    wakeAll: WakeAll,
  ) {
    const { scheduledJobs, jobs, pods, leases } = stores;
    this.membersOf = scheduledJobs.index(wantedPoolOf);
    this.jobsOf = jobs.index(labelledPoolOf);
    this.podsOf = pods.index(labelledPoolOf);
    this.leasesOf = leases.index(labelledPoolOf);
    this.wakes = new SharerWakes(this.membersOf, poolLineOf, wakeAll);

    const follow = (...versions: (KubeObject | undefined)[]): void =>
      new Set(versions.map((object) => object && labelledPoolOf(object))).forEach((group) => this.noteChange(group));
    for (const store of [pods, leases]) store.onChange(follow);
    // A Job has its slot before it has the label, and never gets that if its job leaves the pool in between.
    const leasesOwnedBy = leases.index(ownerKeyOf);
    jobs.onChange((current, previous) => {
      const job = current ?? previous;
      follow(current, previous, ...(job ? leasesOwnedBy(keyOf(job.metadata)) : []));
    });
    scheduledJobs.onChange((current, previous) => {
      const isEdit = current?.metadata.generation !== previous?.metadata.generation;
      for (const group of new Set([current, previous].map((job) => job && wantedPoolOf(job)))) {
        if (isEdit) this.noteChange(group);
        else this.wakes.wake(group);
      }
    });
  }

  observe({ metadata: { namespace, uid } }: ScheduledJob, name: string): PoolObservation {
    const group = poolGroup(namespace, name) ?? "";
    return {
      peers: this.membersOf(group).filter(({ metadata }) => metadata.uid !== uid && !metadata.deletionTimestamp),
      jobs: this.departedJobs.with(this.jobsOf(group), group),
      pods: this.podsOf(group),
      leases: this.leasesOf(group).map((lease) => ({ lease, owner: this.stores.jobs.get(ownerKeyOf(lease)) })),
      changedAt: this.changedAt.get(group) ?? 0,
    };
  }

  wakePeersOf(scheduledJob: ScheduledJob): void {
    this.wakes.wake(wantedPoolOf(scheduledJob), scheduledJob);
  }

  private noteChange(group: string | undefined): void {
    if (group === undefined) return;
    if (this.membersOf(group).length > 0) this.changedAt.set(group, Date.now());
    else this.changedAt.delete(group);
    this.wakes.wake(group);
  }
}

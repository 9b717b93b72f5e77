// Jobs that are kept for the archive count against a quota, and must make way before it refuses a run.
import { owedBy } from "../../core/archive/owed.js";
import { isObject } from "../../core/json.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Spec } from "../../core/resource/spec.js";
import type { KubeObject } from "../../kube/resources.js";
import { Store } from "../../kube/store.js";
import { PRIORITY, type Priority } from "../priority.js";

/** Plain `pods` leaves out those that have ended, as do the quotas on CPU and memory. */
const COUNTS = ["count/jobs.batch", "count/pods"];
/** Also for one storage class. */
const STORAGE = /(^|\/)(persistentvolumeclaims|requests\.storage)$/;
/** All of a namespace's jobs may be due at once, and each may need a second pod. */
const ROOM_PER_JOB = 2;

export interface Quota extends KubeObject {
  status?: Partial<Record<"hard" | "used", Record<string, string>>>;
  /** How many more Jobs or pods it admits. The cache keeps this in place of the status. */
  room?: number;
  limitsStorage?: boolean;
}

/** Kubernetes writes 1000 as `1k`. */
function countIn(quantity = "0"): number {
  const [, unit, isBinary] = /([KMGTPE])(i?)$/i.exec(quantity) ?? [];
  const power = unit ? "KMGTPE".indexOf(unit.toUpperCase()) + 1 : 0;
  return parseFloat(quantity) * (isBinary ? 1024 : 1000) ** power;
}

function slimQuota({ metadata: { name, namespace, uid, resourceVersion }, status }: Quota): Quota {
  const { hard = {}, used = {} } = status ?? {};
  const rooms = COUNTS.filter((key) => key in hard).map((key) => countIn(hard[key]) - countIn(used[key]));
  const limitsStorage = Object.keys(hard).some((key) => STORAGE.test(key));
  return { metadata: { name, namespace, uid, resourceVersion }, room: Math.min(...rooms), limitsStorage };
}

/** The API server does not check a podTemplate, so it may hold anything. */
function hasEphemeralVolume({ podTemplate }: Spec): boolean {
  const volumes: unknown = podTemplate?.spec?.volumes;
  return Array.isArray(volumes) && volumes.some((volume) => isObject(volume) && volume.ephemeral !== undefined);
}

/** A pod that has ended still holds its ephemeral volumes, and nobody can tell what the next claim will ask for. */
function isTight(quotas: Quota[], { spec }: ScheduledJob, jobCount: number): boolean {
  return quotas.some(
    ({ room = Infinity, limitsStorage }) =>
      room < ROOM_PER_JOB * jobCount || (limitsStorage && hasEphemeralVolume(spec)),
  );
}

export class Quotas {
  readonly store: Store<Quota>;
  private readonly quotasIn: (namespace: string) => Quota[];

  constructor(
    private readonly scheduledJobs: Store<ScheduledJob>,
    scopeOf: (object: KubeObject) => string,
    wake: (jobs: ScheduledJob[], priority: Priority) => void,
  ) {
    this.store = new Store(slimQuota, scopeOf);
    // Only those that kept Jobs can fill.
    this.quotasIn = this.store.index(({ metadata, room = Infinity, limitsStorage }) =>
      room < Infinity || limitsStorage ? metadata.namespace : undefined,
    );
    this.store.onChange((quota, previous) => {
      if (!quota || (quota.room === previous?.room && quota.limitsStorage === previous?.limitsStorage)) return;
      const { namespace = "" } = quota.metadata;
      const quotas = this.quotasIn(namespace);
      const jobs = this.jobsIn(namespace);
      wake(
        jobs.filter((job) => owedBy(job).length > 0 && isTight(quotas, job, jobs.length)),
        PRIORITY.event,
      );
    });
  }

  isTightFor(job: ScheduledJob): boolean {
    const quotas = this.quotasIn(job.metadata.namespace);
    return quotas.length > 0 && isTight(quotas, job, this.jobsIn(job.metadata.namespace).length);
  }

  /** An index would copy a namespace's whole list at each write of a status, also where there is no archive. */
  private jobsIn(namespace: string): ScheduledJob[] {
    return this.scheduledJobs.all().filter(({ metadata }) => metadata.namespace === namespace);
  }
}

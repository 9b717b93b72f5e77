// Drives the decision from caches that lag as far as the history says, and forgets everything in a crash.
import { jobFor } from "../../../core/cronjob/gate.js";
import { leaseNameOf, lockIdOf } from "../../../core/cronjob/labels.js";
import { LABELS } from "../../../core/names.js";
import { MINUTE } from "../../../core/time.js";
import { RUNNER } from "../../support/objects.js";
import { byKind, Conflict, KINDS, merge, type Kind, type World } from "./world.js";

const labelled = (objects, label: string, value: string) =>
  objects.filter(({ metadata }) => metadata.labels?.[label] === value);

export class Operator {
  /** What each stored status announced, by the job's name. */
  readonly announced = [];
  /** The kinds of write that a policy refuses. */
  refused: string[] = [];
  private caches;
  private cursors;
  private departed;
  private watchingSince;

  constructor(
    private readonly world: World,
    private readonly decide,
  ) {
    this.restart();
  }

  restart() {
    this.caches = Object.fromEntries(KINDS.map((kind) => [kind, new Map(this.world.objects[kind])]));
    this.cursors = Object.fromEntries(KINDS.map((kind) => [kind, this.world.changes[kind].length]));
    this.departed = byKind(() => []);
    this.watchingSince = this.world.now;
  }

  watch(kinds: readonly Kind[] = KINDS) {
    for (const kind of kinds) {
      for (const { object, deleted } of this.world.changes[kind].slice(this.cursors[kind])) {
        if (!this.remember(kind, object) || !deleted) continue;
        this.caches[kind].delete(object.metadata.name);
        this.departed[kind].push({ ...object, goneAt: this.world.now });
      }
      this.cursors[kind] = this.world.changes[kind].length;
    }
  }

  /** Makes at most this many writes for a job. Returns whether that left nothing to do. */
  reconcile(name: string, writes: number): boolean {
    const checkedTicks = new Set<number>();
    const refusals = {};
    while (writes > 0) {
      const { write, lookup } = this.decide({ ...this.observe(name, checkedTicks), refusals }, this.world.now);
      if (!write && !lookup) return true;
      if (lookup) {
        this.remember("cronJobs", this.world.get("cronJobs", name));
        for (const tick of lookup.ticks) this.remember("jobs", this.world.get("jobs", `${name}-${tick / MINUTE}`));
        for (const tick of lookup.ticks) checkedTicks.add(tick);
        continue;
      }
      if (this.refused.includes(write.kind)) {
        refusals[write.kind] = { message: "denied by policy", permanent: false };
        continue;
      }
      try {
        writes--;
        this.apply(name, JSON.parse(JSON.stringify(write)));
      } catch (error) {
        if (error instanceof Conflict) return false;
        throw error;
      }
    }
    return false;
  }

  private remember(kind: Kind, object): boolean {
    const known = object && this.caches[kind].get(object.metadata.name);
    if (!object || known?.metadata.resourceVersion >= object.metadata.resourceVersion) return false;
    this.caches[kind].set(object.metadata.name, object);
    return true;
  }

  private observe(name: string, checkedTicks: Set<number>) {
    const { scheduledJobs, cronJobs, leases } = this.caches;
    const [jobs, pods] = ["jobs", "pods"].map((kind) => [
      ...this.caches[kind].values(),
      ...this.departed[kind].filter(({ goneAt }) => goneAt > this.world.now - 5 * MINUTE),
    ]);
    const lockOf = (id: string) => {
      const lease = leases.get(leaseNameOf(id));
      return {
        peers: [...scheduledJobs.values()]
          .filter(({ metadata }) => metadata.name !== name)
          .map((scheduledJob) => ({ scheduledJob, cronJob: cronJobs.get(scheduledJob.metadata.name) }))
          .filter(
            ({ scheduledJob: { metadata, spec }, cronJob }) =>
              cronJob?.metadata.labels[LABELS.lock] === id || lockIdOf(metadata.name, spec) === id,
          ),
        jobs: jobs.filter(
          ({ metadata }) => metadata.labels[LABELS.lock] === id || metadata.uid === lease?.spec.holderIdentity,
        ),
        pods: labelled(pods, LABELS.lock, id),
        lease,
      };
    };
    return {
      scheduledJob: scheduledJobs.get(name),
      cronJob: cronJobs.get(name),
      jobs: labelled(jobs, LABELS.scheduledJob, name),
      pods: labelled(pods, LABELS.scheduledJob, name),
      leases: labelled([...leases.values()], LABELS.scheduledJob, name),
      disabled: this.world.disabled ? { level: "cluster", reason: "true" } : undefined,
      lockOf,
      watchingSince: this.watchingSince,
      checkedTicks,
      warnings: new Map(jobs.map(({ metadata }) => [metadata.uid, ""])),
      receipts: new Map(),

      installation: { runner: RUNNER, channels: {} },
    };
  }

  private apply(name: string, write) {
    const { world } = this;
    const create = (kind: Kind, object) => this.remember(kind, world.create(kind, object));
    const patch = (kind: Kind, seen, patch) => this.remember(kind, world.patch(kind, seen, patch));
    const replace = (kind: Kind, seen, { metadata, spec }) =>
      this.remember(
        kind,
        world.update(kind, seen, (stored) => ({ ...stored, metadata: { ...stored.metadata, ...metadata }, spec })),
      );
    const remove = (kind: Kind, seen) => {
      if (world.get(kind, seen.metadata.name)) world.patch(kind, seen, {});
      world.delete(kind, seen);
      this.caches[kind].set(seen.metadata.name, merge(seen, { metadata: { deletionTimestamp: "now" } }));
    };
    const writers = {
      createCronJob: () => create("cronJobs", write.manifest),
      replaceCronJob: () => replace("cronJobs", write.cronJob, write.manifest),
      patchCronJob: () => patch("cronJobs", write.cronJob, write.patch),
      patchCronJobStatus: () => patch("cronJobs", write.cronJob, { status: write.status }),
      writeStatus: () => {
        const seen = this.caches.scheduledJobs.get(name);
        this.remember(
          "scheduledJobs",
          world.update("scheduledJobs", seen, (stored) => ({ ...stored, status: write.status })),
        );
        this.announced.push(...write.events.map((event) => ({ name, ...event })));
      },
      createJob: () => create("jobs", jobFor(world.get("cronJobs", name), write.run)),
      patchJob: () => patch("jobs", write.job, write.patch),
      deleteJob: () => remove("jobs", write.job),
      takeLease: () =>
        write.replacing ? replace("leases", write.replacing, write.lease) : create("leases", write.lease),
      deleteLease: () => remove("leases", write.lease),
    };
    writers[write.kind]();
  }
}

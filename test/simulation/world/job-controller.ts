// Runs Jobs of one pod at a time, with `podReplacementPolicy: Failed`.
import type { Json } from "../journal.js";
import { MINUTE, SECOND, stamp } from "../time.js";
import { errorOf, type Cluster } from "./cluster.js";
import { ControllerQueue, type Sync } from "./controller-queue.js";
import { merge } from "./json.js";
import { controlledBy, hasCondition, hasEnded, isFinished, JOB_NAME_LABEL, ownerOf } from "./objects.js";

const ACTOR = "job-controller";
const REQUEST_MS = 5;
const FIRST_RETRY_MS = 10 * SECOND;

const DEADLINE = { reason: "DeadlineExceeded", message: "Job was active longer than specified deadline" };
const BACKOFF = { reason: "BackoffLimitExceeded", message: "Job has reached the specified backoff limit" };

export class JobController {
  private readonly queue: ControllerQueue;
  /** By the Job's UID: when each of its failed pods was counted. */
  private readonly failures = new Map<string, Map<string, number>>();

  constructor(private readonly cluster: Cluster) {
    this.queue = new ControllerQueue(cluster, ACTOR, { firstMs: SECOND, longestMs: MINUTE }, (name) => this.sync(name));
    cluster.api.watch("jobs", ({ actor, object }) => actor !== ACTOR && this.queue.add(object.metadata.name));
    cluster.api.watch("pods", ({ actor, object }) => {
      if (actor !== ACTOR && hasEnded(object)) this.queue.add(ownerOf(object).name);
    });
  }

  private *sync(name: string): Sync {
    const { api } = this.cluster;
    const job = api.find("jobs", name);
    const pods = api.list("pods").filter((pod) => ownerOf(pod).name === name);
    if (job && !isFinished(job)) {
      const attempts = pods.filter((pod) => ownerOf(pod).uid === job.metadata.uid);
      const status = yield* this.advance(job, attempts);
      const metadata = { uid: job.metadata.uid };
      errorOf(() => api.patch(ACTOR, "jobs", name, { metadata, status }, { subresource: "status" }));
    }
    // This stands for the finalizer, which keeps a deleted pod until it has been counted.
    for (const pod of pods) if (pod.metadata.deletionTimestamp && hasEnded(pod)) api.remove(ACTOR, "pods", pod);
  }

  /** Does what the Job needs next, and returns the changes to its status. */
  private *advance(job: Json, pods: Json[]): Generator<number, Json> {
    const { api, clock } = this.cluster;
    const { metadata, spec } = job;
    if (spec.suspend) return { conditions: this.withCondition(job, "Suspended", "True") };

    const failures = this.countFailures(job, pods);
    const live = pods.find((pod) => !hasEnded(pod));
    const startTime = job.status.startTime ?? stamp(clock.now);
    const status = { startTime, active: live ? 1 : null, failed: failures.length || null };
    const deadline = Date.parse(startTime) + (spec.activeDeadlineSeconds ?? Infinity) * SECOND;
    // Both limits count as they are now, however late they were edited, and a Job that has begun to fail goes on.
    const { reason, message } = job.status.conditions?.find(({ type }) => type === "FailureTarget") ?? {};
    const excess = failures.length > (spec.backoffLimit ?? 6) ? BACKOFF : clock.now >= deadline && DEADLINE;
    const failure = reason ? { reason, message } : excess;
    if (failure) {
      if (live) api.delete(ACTOR, "pods", live.metadata.name);
      return { ...status, conditions: this.withCondition(job, live ? "FailureTarget" : "Failed", "True", failure) };
    }
    if (pods.some((pod) => pod.status.phase === "Succeeded")) {
      const conditions = this.withCondition(job, "Complete", "True");
      return { ...status, succeeded: 1, completionTime: stamp(clock.now), conditions };
    }

    if (deadline < Infinity) this.queue.addAfter(metadata.name, deadline - clock.now);
    const retryAt = failures.length > 0 ? failures.at(-1) + FIRST_RETRY_MS * 2 ** (failures.length - 1) : 0;
    if (!live && clock.now < retryAt) this.queue.addAfter(metadata.name, retryAt - clock.now);
    else if (!live && spec.parallelism !== 0) {
      // The Job may be gone by the time that its pod is made.
      yield this.cluster.delay(REQUEST_MS);
      if (this.makePod(job)) status.active = 1;
    }
    const conditions = hasCondition(job, "Suspended") ? this.withCondition(job, "Suspended", "False") : undefined;
    return { ...status, conditions };
  }

  /** When each failed attempt was first seen. */
  private countFailures({ metadata: { uid } }: Json, pods: Json[]): number[] {
    const failures = this.failures.get(uid) ?? new Map();
    this.failures.set(uid, failures);
    for (const { metadata, status } of pods) {
      if (status.phase === "Failed" && !failures.has(metadata.uid)) failures.set(metadata.uid, this.cluster.clock.now);
    }
    return [...failures.values()];
  }

  private makePod(job: Json): boolean {
    const { name } = job.metadata;
    const pod = merge(job.spec.template, {
      metadata: {
        generateName: `${name}-`,
        labels: { [JOB_NAME_LABEL]: name },
        ownerReferences: controlledBy("Job", job),
      },
      status: { phase: "Pending" },
    });
    const error = errorOf(() => this.cluster.api.create(ACTOR, "pods", pod));
    if (!error) return true;
    this.cluster.warn(ACTOR, "Job", job, "FailedCreate", `Error creating: ${error.message}`);
    this.queue.retry(name);
    return false;
  }

  private withCondition(job: Json, type: string, status: string, cause = {}): Json[] {
    const { conditions = [] } = job.status;
    if (conditions.some((condition) => condition.type === type && condition.status === status)) return conditions;
    const condition = { type, status, lastTransitionTime: stamp(this.cluster.clock.now), ...cause };
    return [...conditions.filter((other) => other.type !== type), condition];
  }
}

// Runs Jobs: their completions, retries and deadlines.
import type { Json } from "../journal.js";
import { MINUTE, SECOND, stamp } from "../time.js";
import { errorOf, type Cluster } from "./cluster.js";
import { ControllerQueue, type Sync } from "./controller-queue.js";
import { merge } from "./json.js";
import { controlledBy, hasCondition, hasEnded, isFinished, JOB_NAME_LABEL, ownerOf, restartsOf } from "./objects.js";

const ACTOR = "job-controller";
const REQUEST_MS = 5;
const FIRST_RETRY_MS = 10 * SECOND;

const DEADLINE = { reason: "DeadlineExceeded", message: "Job was active longer than specified deadline" };
const BACKOFF = { reason: "BackoffLimitExceeded", message: "Job has reached the specified backoff limit" };

export class JobController {
  private readonly queue: ControllerQueue;
  /** By the Job's UID: when each of its pods was counted, and as what. */
  private readonly counted = new Map<string, Map<string, { time: number; hasFailed: boolean }>>();

  constructor(private readonly cluster: Cluster) {
    this.queue = new ControllerQueue(cluster, ACTOR, { firstMs: SECOND, longestMs: MINUTE }, (name) => this.sync(name));
    cluster.api.watch("jobs", ({ actor, object }) => actor !== ACTOR && this.queue.add(object.metadata.name));
    cluster.api.watch("pods", ({ actor, object: pod, previous }) => {
      const isNews =
        hasEnded(pod) ||
        restartsOf(pod) > restartsOf(previous) ||
        isGivenUp(pod, cluster.api.find("jobs", ownerOf(pod).name));
      if (actor !== ACTOR && isNews) this.queue.add(ownerOf(pod).name);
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

    const { failures, succeeded } = this.count(job, pods);
    const live = pods.filter((pod) => !hasEnded(pod));
    const active = live.filter((pod) => !isGivenUp(pod, job));
    const startTime = job.status.startTime ?? stamp(clock.now);
    const status = {
      startTime,
      active: active.length || null,
      failed: failures.length || null,
      succeeded: succeeded || null,
    };
    const deadline = Date.parse(startTime) + (spec.activeDeadlineSeconds ?? Infinity) * SECOND;
    // Both limits count as they are now, however late they were edited, and a Job that has begun to fail goes on.
    const { reason, message } = job.status.conditions?.find(({ type }) => type === "FailureTarget") ?? {};
    const { backoffLimit = 6, completions = 1, parallelism = 1 } = spec;
    // Restarts within a pod have only to reach the limit.
    const restarts = active.reduce((sum, pod) => sum + restartsOf(pod), 0);
    const isOutOfRetries = failures.length > backoffLimit || restarts >= Math.max(1, backoffLimit);
    const excess = isOutOfRetries ? BACKOFF : clock.now >= deadline && DEADLINE;
    const failure = reason ? { reason, message } : excess;
    if (failure) {
      for (const pod of live) api.delete(ACTOR, "pods", pod.metadata.name);
      return {
        ...status,
        conditions: this.withCondition(job, live.length > 0 ? "FailureTarget" : "Failed", "True", failure),
      };
    }
    if (succeeded >= completions) {
      const conditions = this.withCondition(job, "Complete", "True");
      return { ...status, completionTime: stamp(clock.now), conditions };
    }

    if (deadline < Infinity) this.queue.addAfter(metadata.name, deadline - clock.now);
    const retryAt = failures.length > 0 ? failures.at(-1) + FIRST_RETRY_MS * 2 ** (failures.length - 1) : 0;
    const lacking = Math.min(parallelism, completions - succeeded) - active.length;
    if (lacking > 0 && clock.now < retryAt) this.queue.addAfter(metadata.name, retryAt - clock.now);
    else if (lacking > 0) {
      // The Job may be gone by the time that its pod is made.
      yield this.cluster.delay(REQUEST_MS);
      for (let made = 1; made <= lacking && this.makePod(job); made++) status.active = active.length + made;
    }
    const conditions = hasCondition(job, "Suspended") ? this.withCondition(job, "Suspended", "False") : undefined;
    return { ...status, conditions };
  }

  /** When each failed attempt was first seen, and how many have succeeded. */
  private count(job: Json, pods: Json[]): { failures: number[]; succeeded: number } {
    if (!this.counted.has(job.metadata.uid)) this.counted.set(job.metadata.uid, new Map());
    const counted = this.counted.get(job.metadata.uid);
    for (const pod of pods) {
      if (counted.has(pod.metadata.uid) || !(hasEnded(pod) || isGivenUp(pod, job))) continue;
      counted.set(pod.metadata.uid, { time: this.cluster.clock.now, hasFailed: pod.status.phase !== "Succeeded" });
    }
    const failures = [...counted.values()].filter(({ hasFailed }) => hasFailed).map(({ time }) => time);
    return { failures, succeeded: counted.size - failures.length };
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

/** By default, a pod counts as failed and is replaced as soon as it is told to stop. */
function isGivenUp(pod: Json, job: Json | undefined): boolean {
  return (
    job !== undefined && job.spec.podReplacementPolicy !== "Failed" && pod.metadata.deletionTimestamp !== undefined
  );
}

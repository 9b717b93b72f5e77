// Behaves as pkg/controller/cronjob/cronjob_controllerv2.go in Kubernetes does.
import type { Json } from "../journal.js";
import { HOUR, intervalOf, isDue, MINUTE, minuteAfter, SECOND, stamp, wholeSecond } from "../time.js";
import { errorOf, type Cluster } from "./cluster.js";
import { ControllerQueue, type Sync } from "./controller-queue.js";
import { isEqual, merge } from "./json.js";
import { controlledBy, hasCondition, isFinished, ownerOf } from "./objects.js";

const ACTOR = "cronjob-controller";
const REQUEST_MS = 5;
/** The controller wakes this long after a tick. */
const TICK_SKEW_MS = 100;
/** A longer freeze between the read and the Job is one of the promises' limits. */
const LONGEST_FREEZE_MS = 2900;

export interface Split {
  beforeJobMs: number;
  beforeStatusMs: number;
}

export class CronJobController {
  /** By the CronJob's name: how the next sync that makes a Job is drawn out. */
  readonly splits = new Map<string, Split>();
  private readonly queue: ControllerQueue;

  constructor(private readonly cluster: Cluster) {
    this.queue = new ControllerQueue(cluster, ACTOR, { firstMs: 5, longestMs: 1000 * SECOND }, (name) =>
      this.sync(name),
    );
    cluster.api.watch("cronjobs", ({ object, previous }) => {
      const { metadata, spec } = object;
      const isRetimed =
        previous && (previous.spec.schedule !== spec.schedule || previous.spec.timeZone !== spec.timeZone);
      if (isRetimed) this.wakeAtNextTick(object);
      else this.queue.add(metadata.name);
    });
    cluster.api.watch("jobs", ({ object }) => ownerOf(object)?.controller && this.queue.add(ownerOf(object).name));
  }

  private *sync(name: string): Sync {
    const { api, clock } = this.cluster;
    const cronJob = api.find("cronjobs", name);
    if (!cronJob) return;
    const { metadata, spec } = cronJob;
    const jobs = api.list("jobs").filter((job) => ownerOf(job)?.uid === metadata.uid);
    this.removeOldest(jobs, "Complete", spec.successfulJobsHistoryLimit);
    this.removeOldest(jobs, "Failed", spec.failedJobsHistoryLimit);
    const successes = [cronJob.status.lastSuccessfulTime, ...jobs.map(({ status }) => status.completionTime)];
    const lastSuccessfulTime = successes.filter(Boolean).sort().at(-1);

    const listed = cronJob.status.active ?? [];
    // An unfinished Job that is not listed only earns a warning. It is not put back.
    const active = listed.filter((reference) => this.isActive(reference));
    const tick = spec.suspend ? undefined : unmetTick(cronJob, clock.now);
    const isBlocked =
      active.some((job) => job.name === jobNameOf(cronJob, tick)) ||
      (spec.concurrencyPolicy === "Forbid" && active.length > 0);

    let { lastScheduleTime } = cronJob.status;
    let hasFailed = false;
    let beforeStatusMs = this.cluster.delay(REQUEST_MS);
    if (tick !== undefined && !isBlocked) {
      const split = this.splits.get(name);
      this.splits.delete(name);
      yield Math.min(split?.beforeJobMs ?? this.cluster.delay(REQUEST_MS), LONGEST_FREEZE_MS);
      if (spec.concurrencyPolicy === "Replace") for (const { name } of active.splice(0)) this.deleteJob(name);
      const job = this.makeJob(cronJob, tick);
      hasFailed = !job;
      if (job && ownerOf(job)?.uid === metadata.uid) {
        const { name, namespace, uid } = job.metadata;
        active.push({ apiVersion: "batch/v1", kind: "Job", name, namespace, uid });
        lastScheduleTime = stamp(tick);
      }
      beforeStatusMs = split?.beforeStatusMs ?? beforeStatusMs;
    }

    const status = { active: active.length > 0 ? active : undefined, lastScheduleTime, lastSuccessfulTime };
    if (!isEqual(status, cronJob.status)) {
      yield beforeStatusMs;
      const error = errorOf(() =>
        api.replace(ACTOR, "cronjobs", name, { metadata, status }, { subresource: "status" }),
      );
      hasFailed ||= error !== undefined;
    }
    if (hasFailed) return this.queue.retry(name);
    if (spec.suspend) return;
    this.queue.forgetFailures(name);
    this.wakeAtNextTick({ ...cronJob, status });
  }

  private removeOldest(jobs: Json[], condition: string, limit = Infinity): void {
    const finished = jobs.filter((job) => hasCondition(job, condition));
    for (const { metadata } of finished.slice(0, Math.max(0, finished.length - limit))) this.deleteJob(metadata.name);
  }

  private deleteJob(name: string): void {
    const { api } = this.cluster;
    if (api.find("jobs", name)) api.delete(ACTOR, "jobs", name);
  }

  private isActive({ name, uid }: Json): boolean {
    const job = this.cluster.api.find("jobs", name);
    return job !== undefined && (job.metadata.uid !== uid || !isFinished(job));
  }

  /** The tick's Job, which may have existed already, or nothing if it was refused. */
  private makeJob(cronJob: Json, tick: number): Json | undefined {
    const { api } = this.cluster;
    const metadata = {
      name: jobNameOf(cronJob, tick),
      annotations: { "batch.kubernetes.io/cronjob-scheduled-timestamp": stamp(tick) },
      ownerReferences: controlledBy("CronJob", cronJob),
    };
    const error = errorOf(() => api.create(ACTOR, "jobs", merge(cronJob.spec.jobTemplate, { metadata })));
    if (!error || error.message.endsWith("already exists")) return api.get("jobs", metadata.name);
    this.cluster.warn(ACTOR, "CronJob", cronJob, "FailedCreate", `Error creating job: ${error.message}`);
    return undefined;
  }

  private wakeAtNextTick(cronJob: Json): void {
    const { now } = this.cluster.clock;
    this.queue.addAfter(cronJob.metadata.name, nextTick(cronJob, now) + TICK_SKEW_MS - now);
  }
}

function jobNameOf({ metadata }: Json, tick: number): string {
  return `${metadata.name}-${Math.floor(tick / MINUTE)}`;
}

function lastFired({ metadata, status }: Json): number {
  return Date.parse(status.lastScheduleTime ?? metadata.creationTimestamp);
}

/** A tick that is far away is looked for again in an hour. */
function nextTick(cronJob: Json, now: number): number {
  const interval = intervalOf(cronJob.spec.schedule);
  if (interval) return now - ((now - lastFired(cronJob)) % interval) + interval;
  let tick = minuteAfter(now);
  while (tick < now + HOUR && !isDue(cronJob.spec, tick)) tick += MINUTE;
  return tick;
}

/** The newest tick that is later than the last one fired, and within the deadline. */
function unmetTick(cronJob: Json, now: number): number | undefined {
  const { spec } = cronJob;
  const after = Math.max(lastFired(cronJob), now - (spec.startingDeadlineSeconds ?? Infinity) * SECOND);
  const interval = intervalOf(spec.schedule);
  if (interval) {
    // It counts from wherever the search begins. So a deadline can shift its ticks, and a short one leaves none.
    const elapsed = now - wholeSecond(after);
    return elapsed < interval ? undefined : now - (elapsed % interval);
  }
  for (let tick = minuteAfter(now) - MINUTE; tick > after; tick -= MINUTE) if (isDue(spec, tick)) return tick;
  return undefined;
}

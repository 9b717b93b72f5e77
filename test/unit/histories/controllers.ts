// What Kubernetes does with CronJobs, Jobs and pods, as far as the cluster tests pin it.
import { ANNOTATIONS, LABELS } from "../../../core/names.js";
import { floorTo, formatTime, MINUTE } from "../../../core/time.js";
import { Conflict, merge, type World } from "./world.js";

/** Reads the schedules that histories use, without the calendar under test. */
export function isDue(schedule: string, time: number, timeZone = "UTC"): boolean {
  const date = new Date(timeZone === "UTC" ? time : `${new Date(time).toLocaleString("sv", { timeZone })}Z`);
  const values = [date.getUTCMinutes(), date.getUTCHours(), date.getUTCDate(), date.getUTCMonth() + 1];
  return schedule.split("\n").some((line) => {
    const fields = line.split(" ");
    return values.every((value, index) =>
      fields[index].startsWith("*")
        ? value % Number(fields[index].slice(2) || 1) === 0
        : value === Number(fields[index]),
    );
  });
}

const isOver = (job) => job.status?.conditions?.some(({ type }) => type === "Complete" || type === "Failed");
const ownerOf = ({ metadata }) => metadata.ownerReferences[0];
const podNameOf = ({ metadata: { name, uid } }) => `${name}-${uid.replace(/\D/g, "").padStart(5, "0").slice(-5)}`;
const reference = (kind: string, { metadata: { name, uid } }) => [{ kind, name, uid, controller: true }];

export class Controllers {
  /** Each pod that ever ran. */
  readonly starts = [];
  runSeconds = 5;

  constructor(private readonly world: World) {}

  /** `cronJob` may be a moment old, and then the status write fails while the Job stays. */
  syncCronJob(cronJob) {
    const { world } = this;
    const { metadata, spec, status = {} } = cronJob;
    const active = (status.active ?? []).filter(({ name, uid }) => {
      const job = world.get("jobs", name);
      return job?.metadata.uid === uid && !isOver(job);
    });
    const after = Math.max(
      Date.parse(status.lastScheduleTime ?? metadata.creationTimestamp),
      world.now - spec.startingDeadlineSeconds * 1000,
    );
    let tick = floorTo(MINUTE, world.now);
    while (tick > after && !isDue(spec.schedule, tick, spec.timeZone)) tick -= MINUTE;

    const next = { ...status, active };
    if (tick > after && !spec.suspend && !(spec.concurrencyPolicy === "Forbid" && active.length > 0)) {
      const name = `${metadata.name}-${tick / MINUTE}`;
      const annotations = { [ANNOTATIONS.scheduledTimestamp]: formatTime(tick) };
      const identity = { name, annotations, ownerReferences: reference("CronJob", cronJob) };
      const job = world.get("jobs", name) ?? world.create("jobs", merge(spec.jobTemplate, { metadata: identity }));
      next.active = [...active, { name, uid: job.metadata.uid }];
      next.lastScheduleTime = formatTime(tick);
    } else if (active.length === (status.active?.length ?? 0)) return;
    try {
      world.patch("cronJobs", cronJob, { status: next });
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
    }
  }

  syncCronJobs() {
    for (const cronJob of this.world.all("cronJobs")) this.syncCronJob(cronJob);
  }

  syncJobs() {
    const { world } = this;
    const time = formatTime(world.now);
    for (const job of world.all("jobs").filter((job) => !isOver(job))) {
      const pod = world.get("pods", podNameOf(job));
      const setCondition = (type: string, more = {}) =>
        world.patch("jobs", job, {
          status: { conditions: [{ type, status: "True", lastTransitionTime: time }], ...more },
        });
      if (job.spec.suspend) {
        if (!job.status) setCondition("Suspended");
      } else if (!pod) this.startPod(job);
      else if (pod.status.phase === "Succeeded") setCondition("Complete", { succeeded: 1 });
    }
  }

  /** A pod whose Job was deleted takes its time to stop, too. */
  runPods() {
    const { world } = this;
    for (const start of this.starts.filter(({ until, hasStopped }) => !hasStopped && until <= world.now))
      this.stop(start);
    for (const kind of ["pods", "leases"] as const) {
      for (const object of world.all(kind)) {
        const { name, uid } = ownerOf(object);
        if (world.get("jobs", name)?.metadata.uid !== uid && object.status?.phase !== "Running")
          world.delete(kind, object);
      }
    }
  }

  stop(start) {
    const { world } = this;
    start.hasStopped = true;
    const terminated = { exitCode: 0, startedAt: formatTime(start.from), finishedAt: formatTime(world.now) };
    const status = { phase: "Succeeded", containerStatuses: [{ name: "job", state: { terminated } }] };
    world.patch("pods", world.get("pods", start.podName), { status });
  }

  private startPod(job) {
    const { world } = this;
    const { name, annotations, labels } = job.metadata;
    const pod = world.create(
      "pods",
      merge(job.spec.template, {
        metadata: {
          name: podNameOf(job),
          labels: { [LABELS.jobName]: name },
          ownerReferences: reference("Job", job),
        },
        status: { phase: "Running", containerStatuses: [{ name: "job", state: { running: {} } }] },
      }),
    );
    const lock = pod.metadata.labels[LABELS.lock];
    const time = pod.metadata.annotations?.[ANNOTATIONS.scheduledTime] ?? annotations[ANNOTATIONS.scheduledTimestamp];
    const isRequested = ["Manual", "Backfill"].includes(annotations[ANNOTATIONS.trigger]);
    this.starts.push({
      podName: pod.metadata.name,
      name,
      lock,
      run: isRequested ? name : `${labels[LABELS.scheduledJob]} ${time}`,
      from: world.now,
      until: world.now + this.runSeconds * 1000,
      overlaps: this.starts.find((other) => lock && other.lock === lock && !other.hasStopped)?.name,
    });
  }
}

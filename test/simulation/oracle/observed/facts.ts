// The journal, arranged for the questions about one observed job.
import type { Entry, Journal, Json, Trouble } from "../../journal.js";
import { intervalOf, isDue, MINUTE, minutesBetween, SECOND } from "../../time.js";
import { hasCondition, isFinished, ownerOf } from "../../world/objects.js";
import { JobRecord } from "../job-record.js";
import { REACTION_MS, Weather } from "../weather.js";

/** A Job of the observed CronJob. A time is Infinity if it never came. */
export interface PlainJob {
  name: string;
  uid: string;
  /** One that was made by hand has none. */
  tick?: number;
  createdAt: number;
  condition?: "Complete" | "Failed";
  finishedAt: number;
  orphanedAt: number;
  goneAt: number;
  wasReplaced?: boolean;
}

/** The CronJob from one change to the next. */
export interface Period {
  from: number;
  to: number;
  cronJob?: Json;
}

export interface Tick {
  time: number;
  /** Until then it could have started: the next tick, its deadline, or the end of its schedule. */
  closesAt: number;
}

/** Whether the history has a plain CronJob, or a job that would observe one. */
export function isObserving(journal: Journal): boolean {
  return journal.all("change").some(({ actor, object }) => actor === "owner" || object.spec?.observe);
}

/** With these, the operator never sees some of what happens. */
const blinds = ({ kind, target }: Trouble) =>
  kind === "outage" || (kind === "expiry" && ["jobs", "cronjobs", "scheduledjobs"].includes(target));

export class ObservedFacts extends Weather {
  readonly record: JobRecord;
  readonly jobs: PlainJob[] = [];
  readonly periods: Period[] = [{ from: -Infinity, to: Infinity }];
  /** When the CronJob was created, edited or deleted. */
  readonly edits: Entry<"change">[] = [];
  /** The times at which it was due since the watch began, whether or not they got a Job. */
  readonly ticks: Tick[];

  constructor(journal: Journal, { time, object }: Entry<"change">) {
    super(journal);
    const { name } = object.metadata;
    this.record = new JobRecord(name, time);
    for (const change of journal.all("change")) {
      if (change.resource === "jobs") this.readJob(change);
      if (change.object.metadata.name !== name) continue;
      if (change.resource === "scheduledjobs") this.record.read(change);
      if (change.resource === "cronjobs") this.readCronJob(change);
    }
    const times = this.periods.flatMap(({ from, to, cronJob }) =>
      cronJob ? ticksOf(cronJob, Math.max(from - 1, time), Math.min(to - 1, journal.now)) : [],
    );
    this.ticks = times.map((tick, index) => ({ time: tick, closesAt: this.closingOf(tick, times[index + 1]) }));
  }

  periodsDuring(from: number, to = from): Period[] {
    return this.periods.filter((period) => period.from <= to && period.to > from);
  }

  /** Whether what happened in the span may have passed the operator by, or been lost with it before it was stored. */
  mayHaveMissed(from: number, to = from): boolean {
    // A watch is not there before the operator has listed all that comes before it, or has heard of the job.
    const lists = this.journal.troubles.filter(blinds).map(({ from, to }) => ({ from, to: this.settledAfter(to) }));
    const until = this.settledAfter(to + POD_PATIENCE_MS);
    return (
      from < this.settledAfter(this.record.createdAt) || lists.some((list) => list.from <= until && list.to >= from)
    );
  }

  /** Whether the CronJob may have changed again before its settings of that span were in a status. */
  mayNotHaveStored(from: number, to = from): boolean {
    const refusesStatus = ({ kind, target }: Trouble) => kind === "refusal" && target === "update scheduledjobs/status";
    return this.mayHaveMissed(from, to) || this.wasTroubled(from - MINUTE, to + REACTION_MS, refusesStatus);
  }

  private closingOf(tick: number, next = Infinity): number {
    const periods = this.periodsDuring(tick, next);
    const ends = periods.map(({ from, cronJob }) => {
      if (!isSameSchedule(cronJob, periods[0].cronJob)) return from;
      return Math.max(from, tick + (cronJob.spec.startingDeadlineSeconds ?? Infinity) * SECOND);
    });
    return Math.min(next, ...ends.filter((end, index) => end <= periods[index].to));
  }

  private readCronJob(change: Entry<"change">): void {
    const { time, action, object, isGone } = change;
    this.periods.at(-1).to = time;
    this.periods.push({ from: time, to: Infinity, cronJob: isGone ? undefined : object });
    if (action !== "update cronjobs/status") this.edits.push(change);
  }

  private readJob({ time, actor, object, previous, isGone }: Entry<"change">): void {
    const { name, uid, annotations } = object.metadata;
    if (!previous && ownerOf(object).name === this.record.name) {
      const tick = Date.parse(annotations["batch.kubernetes.io/cronjob-scheduled-timestamp"]) || undefined;
      const never = { finishedAt: Infinity, orphanedAt: Infinity, goneAt: Infinity };
      this.jobs.push({ name, uid, tick, createdAt: time, ...never });
    }
    const job = this.jobs.find((other) => other.uid === uid);
    if (!job) return;
    if (!ownerOf(object)) job.orphanedAt = Math.min(job.orphanedAt, time);
    if (!job.condition && isFinished(object)) {
      job.condition = hasCondition(object, "Complete") ? "Complete" : "Failed";
      job.finishedAt = time;
    }
    if (isGone) Object.assign(job, { goneAt: time, wasReplaced: !job.condition && actor === "cronjob-controller" });
  }
}

/** A verdict may wait so long for a pod to stop, or to show in its watch. */
const POD_PATIENCE_MS = 40 * SECOND;

export function isSameSchedule(a: Json | undefined, b: Json | undefined): boolean {
  const [one, other] = [a, b].map((cronJob) => [cronJob?.metadata.uid, cronJob?.spec.schedule, cronJob?.spec.timeZone]);
  return one.every((part, index) => part === other[index]);
}

/** Those after `from`, up to and including `to`. */
export function ticksOf({ metadata, spec, status }: Json, from: number, to: number): number[] {
  const interval = intervalOf(spec.schedule);
  if (!interval) return minutesBetween(from, to).filter((time) => isDue(spec, time));
  const anchor = Date.parse(status.lastScheduleTime ?? metadata.creationTimestamp);
  const ticks = [];
  for (let tick = from - ((from - anchor) % interval) + interval; tick <= to; tick += interval) ticks.push(tick);
  return ticks;
}

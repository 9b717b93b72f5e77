import { Zone } from "../core/calendar/zone.js";
import { collectDefaultMetrics, Counter, Gauge, Registry } from "prom-client";
import { isObserved } from "../core/observing.js";
import { durationOf, isObstacle, runningSince } from "../core/resource/runs.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { statusSchema, verdictSchema, type Pause, type Run, type Status } from "../core/resource/status.js";
import { SECOND } from "../core/time.js";
import { pausesOn, resumptionOf } from "../core/toggle.js";
import type { KubeObject } from "../kube/resources.js";
import type { WorkQueue } from "../kube/queue.js";
import type { Archivist } from "./archiving/archivist.js";
import type { Caches } from "./caches.js";
import { PRIORITY } from "./priority.js";

type Sample = [labels: Record<string, string>, value: number];

const JOB_LABELS = ["namespace", "scheduledjob"];
const TOGGLE_LABELS = ["level", "namespace"];

/** A stopped run is counted apart, so that a rule on Failed pages nobody for it. */
const COUNTED_VERDICTS = [...verdictSchema.options, "Stopped"];
const LOSSES = ["verdict", "action", "log"] as const;

const seconds = (time: string | undefined): number => Date.parse(time ?? "") / SECOND;
const lastRun = ({ runs }: Status, isWanted: (run: Run) => unknown): Partial<Run> => runs?.find(isWanted) ?? {};

/** Each job's gauges, read from its status. NaN leaves the series out. */
const JOB_GAUGES: Record<string, [help: string, read: (status: Status, job: ScheduledJob) => number]> = {
  ready: ["1 while the job is Ready.", ({ state }) => (state ? Number(state !== "NotReady") : NaN)],
  observed: [
    "1 for a job that only observes its CronJob. Absent for any other.",
    (_, job) => (isObserved(job) ? 1 : NaN),
  ],
  stuck: [
    "1 while a run of an observed CronJob cannot start, which nothing ends. Absent for any other job.",
    (status, job) => (isObserved(job) ? Number(isStuck(status)) : NaN),
  ],
  consecutive_failures: [
    "Failed, missed and unknown runs since the last success.",
    (status) => status.consecutiveFailures ?? 0,
  ],
  last_success_timestamp_seconds: ["When the last successful run ended.", (status) => seconds(status.lastSuccessTime)],
  next_run_timestamp_seconds: [
    "The next occurrence that is to run. Absent during a pause, and after the end.",
    (status) => seconds(status.nextRunTime),
  ],
  running_since_timestamp_seconds: [
    "When the oldest run that goes on started. Absent while none does.",
    (status) => seconds(runningSince(status)),
  ],
  silenced_until_timestamp_seconds: [
    "When the job's silence ends. Absent without one.",
    (status) => seconds(status.silenced?.until),
  ],
  last_duration_seconds: [
    "How long the last run took.",
    (status) => (durationOf(lastRun(status, (run) => run.startTime)) ?? NaN) / SECOND,
  ],
  last_lateness_seconds: [
    "How long after its time the last scheduled run started. Absent for a job that runs after others.",
    (status) => {
      if (status.ledger?.waves) return NaN;
      const { scheduledTime, startTime } = lastRun(status, (run) => run.startTime && run.trigger === "Schedule");
      return seconds(startTime) - seconds(scheduledTime);
    },
  ],
};

function isStuck({ active = [], overdue }: Status): boolean {
  return overdue !== undefined || active.some(({ waiting }) => waiting && isObstacle(waiting));
}

function labelsOf({ metadata }: ScheduledJob): Record<string, string> {
  return { namespace: metadata.namespace, scheduledjob: metadata.name };
}

/** Gauges are read from the caches at each scrape, so a job's series go when the job does. */
export class Metrics {
  readonly registry = new Registry();
  private readonly runs = this.counter("runs_total", "Verdicts given.", ["verdict"]);
  private readonly jobRuns = this.counter("job_runs_total", "Verdicts given, for each job.", [
    ...JOB_LABELS,
    "verdict",
  ]);
  private readonly watchRestarts = this.counter("watch_restarts_total", "Watches that failed and began again.", [
    "resource",
  ]);
  private readonly refusals = this.counter("writes_refused_total", "Writes that were refused or altered.", ["write"]);
  private readonly droppedEvents = this.counter("events_dropped_total", "Kubernetes events that were not stored.", []);
  private lost?: Counter;

  constructor(
    private readonly perJob: boolean,
    isLeading: () => boolean,
  ) {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    this.gauge("leader", "1 on the replica that leads.", [], () => [[{}, Number(isLeading())]]);
    // From zero, or increase() would miss the first.
    for (const verdict of COUNTED_VERDICTS) this.runs.inc({ verdict }, 0);
  }

  countRuns(job: ScheduledJob, runs: Run[]): void {
    for (const { count = 1, ...run } of runs) {
      const verdict = run.reason === "Stopped" ? "Stopped" : run.verdict;
      this.runs.inc({ verdict }, count);
      if (this.perJob) this.jobRuns.inc({ ...labelsOf(job), verdict }, count);
    }
  }

  countRefusal(write: string): void {
    this.refusals.inc({ write });
  }

  countDroppedEvent(): void {
    this.droppedEvents.inc();
  }

  countWatchRestart(resource: string): void {
    this.watchRestarts.inc({ resource });
  }

  countLost(kind: (typeof LOSSES)[number], count: number): void {
    this.lost?.inc({ kind }, count);
  }

  followArchive(archivist: Archivist): void {
    this.lost = this.counter("archive_lost_total", "What the archive will never get.", ["kind"]);
    for (const kind of LOSSES) this.countLost(kind, 0);
    this.gauge("archive_reachable", "1 while the archive takes writes.", [], () => [[{}, Number(archivist.link.isUp)]]);
    this.gauge("archive_owed_entries", "The verdicts, with their logs, and actions that it still lacks.", [], () => [
      [{}, archivist.unsettled.length],
    ]);
    this.gauge("archive_lag_seconds", "The age of the oldest of them. 0 with none.", [], () => {
      const now = Date.now() / SECOND;
      return [[{}, archivist.unsettled.reduce((lag, { time }) => Math.max(lag, now - seconds(time)), 0)]];
    });
  }

  /** Adds what only the leader knows. */
  follow({ scheduledJobs, namespaces, configMaps }: Caches, queue: WorkQueue): void {
    this.gauge("jobs", "ScheduledJobs in each state.", ["state"], () => {
      const states = scheduledJobs.all().map(({ status }) => status?.state);
      return statusSchema.shape.state
        .unwrap()
        .options.map((state) => [{ state }, states.filter((other) => other === state).length]);
    });
    const toggles = (): [labels: Sample[0], pauses: Pause[]][] => [
      [{ level: "cluster" }, configMaps.all().flatMap(pausesOf)],
      ...namespaces
        .all()
        .map((namespace): [Sample[0], Pause[]] => [
          { level: "namespace", namespace: namespace.metadata.name },
          pausesOf(namespace),
        ])
        .filter(([, pauses]) => pauses.length > 0),
    ];
    this.gauge("scheduling_disabled", "1 while the toggle disables the cluster or a namespace.", TOGGLE_LABELS, () =>
      toggles().map(([labels, pauses]) => [labels, Number(pauses.length > 0)]),
    );
    this.gauge(
      "scheduling_disabled_until_timestamp_seconds",
      "When the pause ends. Absent if it does not end by itself.",
      TOGGLE_LABELS,
      () =>
        toggles().map(([labels, [pause, ...others]]) => [labels, seconds(resumptionOf(pause && { ...pause, others }))]),
    );
    this.gauge("queue_depth", "Jobs that wait for the operator.", ["priority"], () =>
      Object.entries(PRIORITY).map(([priority, index]) => [{ priority }, queue.depths[index] ?? 0]),
    );
    this.gauge("notifications_undelivered", "Notifications that are owed, by mail or by channel.", ["channel"], () => [
      [{ channel: "mail" }, 0],
      ...scheduledJobs
        .all()
        .flatMap(({ status }) => status?.outbox ?? [])
        .map(({ channel = "mail" }): Sample => [{ channel }, 1]),
    ]);
    if (!this.perJob) return;

    for (const [name, [help, read]] of Object.entries(JOB_GAUGES)) {
      this.gauge(`job_${name}`, help, JOB_LABELS, () =>
        scheduledJobs.all().map((job) => [labelsOf(job), read(job.status ?? {}, job)]),
      );
    }
    scheduledJobs.onChange((current, previous) => {
      if (!previous || current?.metadata.uid === previous.metadata.uid) return;
      for (const verdict of COUNTED_VERDICTS) this.jobRuns.remove({ ...labelsOf(previous), verdict });
    });
  }

  private counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `cronward_${name}`, help, labelNames, registers: [this.registry] });
  }

  /** Samples with the same labels add up. */
  private gauge(name: string, help: string, labelNames: string[], read: () => Sample[]): void {
    new Gauge({
      name: `cronward_${name}`,
      help,
      labelNames,
      registers: [this.registry],
      collect(): void {
        this.reset();
        for (const [labels, value] of read()) if (!Number.isNaN(value)) this.inc(labels, value);
        // Between scrapes the samples would only take up memory.
        setImmediate(() => this.reset());
      },
    });
  }
}

/** Each job reads an end without an offset in its own zone. For all of them together, UTC has to do. */
function pausesOf({ metadata }: KubeObject): Pause[] {
  return pausesOn("namespace", metadata, { zone: Zone.named("UTC"), now: Date.now() });
}

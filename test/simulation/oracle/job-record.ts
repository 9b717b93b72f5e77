import type { Entry, Json } from "../journal.js";
import { isDue, minutesBetween } from "../time.js";
import { hasCondition } from "../world/objects.js";
import type { KubeJob } from "./facts.js";
import { VerdictLog, waveOf } from "./verdict-log.js";

/**
 * An edit takes effect when the operator passes it on. Seen from outside, that is at some time between the edit and
 * the first status that is Ready for it.
 */
interface Version {
  spec: Json;
  generation: number;
  earliest: number;
  latest: number;
}

/** What the user asked of one ScheduledJob, and what its public status said. */
export class JobRecord {
  readonly statuses: { time: number; status: Json }[] = [];
  readonly verdicts = new VerdictLog();
  /** By the name of its Job: each run that the status has listed. */
  readonly shownRuns = new Map<string, Json>();
  /** By the name of its Job: when the status first listed a run, and when it first said that it is stopped. */
  readonly firstShownAt = new Map<string, number>();
  readonly stoppedAt = new Map<string, number>();
  /** Likewise: when it first said that it is admitted, and that a later occurrence replaces it. */
  readonly admittedAt = new Map<string, number>();
  readonly replacedAt = new Map<string, number>();
  /** By its wave: when the status first listed a run as open, and first as no longer waiting for its parents. */
  readonly openedAt = new Map<string, number>();
  readonly turnAt = new Map<string, number>();
  /** By its ID: when a notification was first owed. */
  readonly owedAt = new Map<string, number>();
  readonly kubeJobs: KubeJob[] = [];
  readonly cronJobChanges: Entry<"change">[] = [];
  deletedAt = Infinity;
  private readonly versions: Version[] = [];
  private hasBeenReady = false;

  constructor(
    readonly name: string,
    readonly createdAt: number,
  ) {}

  read({ time, action, object }: Entry<"change">): void {
    const { metadata, spec, status } = object;
    if (action === "delete scheduledjobs") this.deletedAt = time;
    if (metadata.generation !== this.versions.at(-1)?.generation) {
      // The first spec that the operator acts on holds from the job's creation.
      const earliest = this.hasBeenReady ? time : this.createdAt;
      this.versions.push({ spec, generation: metadata.generation, earliest, latest: Infinity });
    }
    if (action !== "update scheduledjobs/status") return;

    // Everything but the operator's own books.
    const {
      runs = [],
      active = [],
      conditions = [],
      outbox = [],
      silenced,
      consecutiveFailures = 0,
      lastFailure,
    } = status;
    this.statuses.push({ time, status: { runs, active, conditions, silenced, consecutiveFailures, lastFailure } });
    this.verdicts.read(time, runs, { limit: spec.keep?.verdicts, isSilenced: silenced !== undefined });
    const noteFirst = (times: Map<string, number>, key: string) => times.has(key) || times.set(key, time);
    for (const { id } of outbox) noteFirst(this.owedAt, id);
    for (const run of [...runs, ...active].filter(({ jobName }) => jobName)) {
      this.shownRuns.set(run.jobName, run);
      noteFirst(this.firstShownAt, run.jobName);
      if (run.admitted) noteFirst(this.admittedAt, run.jobName);
      if (run.stopping?.replacedBy || run.reason === "Replaced") noteFirst(this.replacedAt, run.jobName);
      else if (run.stopping || run.reason === "Stopped") noteFirst(this.stoppedAt, run.jobName);
    }
    for (const run of active) {
      noteFirst(this.openedAt, waveOf(run));
      if (!run.awaitsParents) noteFirst(this.turnAt, waveOf(run));
    }
    if (!hasCondition(object, "Ready")) return;
    this.hasBeenReady = true;
    for (const version of this.versions) {
      if (version.generation < status.observedGeneration) version.latest = Math.min(version.latest, time);
    }
  }

  /** Each spec that may have been in force at some time in the span. */
  specsDuring(from: number, to = from): Json[] {
    return this.versions.filter(({ earliest, latest }) => earliest <= to && latest >= from).map(({ spec }) => spec);
  }

  /** The minutes at which a schedule that may have been in force was due. */
  ticksUntil(end: number): number[] {
    const ticks = this.versions
      .filter(({ spec: { schedule = "manual" } }) => schedule !== "manual")
      .flatMap(({ spec, earliest, latest }) =>
        minutesBetween(Math.max(this.createdAt, earliest - 1), Math.min(latest, end)).filter((time) =>
          isDue(spec, time),
        ),
      );
    return [...new Set(ticks)];
  }

  /** When the status first said that a run is to end early, for either reason. */
  cutShortAt(jobName: string): number {
    return this.stoppedAt.get(jobName) ?? this.replacedAt.get(jobName) ?? Infinity;
  }

  /** The lock keys of those specs. A spec without a lock gives `undefined`. */
  keysDuring(from: number, to = from): (string | undefined)[] {
    const keyOf = ({ lock, lockName = this.name, tenant = "" }) => (lock ? `${lockName}/${tenant}` : undefined);
    return [...new Set(this.specsDuring(from, to).map(keyOf))];
  }

  /** Each status that could be read at some time in the span. */
  statusesDuring(from: number, to = from): Json[] {
    return this.statuses
      .filter(({ time }, index) => time <= to && (this.statuses[index + 1]?.time ?? Infinity) > from)
      .map(({ status }) => status);
  }

  /** The status before a write, and the one that it stored. */
  statusesAround(time: number): [Json, Json] {
    const index = this.statuses.findIndex((write) => write.time === time);
    const none = { runs: [], active: [], consecutiveFailures: 0 };
    return [this.statuses[index - 1]?.status ?? none, this.statuses[index].status];
  }

  cronJobAt(time: number): Json | undefined {
    const change = this.cronJobChanges.findLast((candidate) => candidate.time <= time);
    return change?.isGone ? undefined : change?.object;
  }
}

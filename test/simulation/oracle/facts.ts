// The journal, arranged for the oracle's questions.
import type { Entry, Journal, Json, Resource } from "../journal.js";
import { SECOND } from "../time.js";
import { isFinished, ownerOf } from "../world/objects.js";
import { JobRecord } from "./job-record.js";
import { Weather } from "./weather.js";

/** The longest that a write is on its way. */
export const IN_FLIGHT_MS = 3 * SECOND;

/** A Kubernetes Job of one of our CronJobs. A time is Infinity if it never came. */
export interface KubeJob {
  job: JobRecord;
  name: string;
  createdAt: number;
  wasGated: boolean;
  /** When it was first not suspended. */
  releasedAt: number;
  endedAt: number;
  /** When the user deleted it, or its CronJob. */
  deletedByUserAt: number;
  unsuspendedByStrangerAt: number;
  containers: Container[];
}

export interface Container {
  kubeJob: KubeJob;
  podName: string;
  from: number;
  to: number;
  hasSucceeded: boolean;
  /** The occurrence that it believes it is running. */
  occurrence: number;
}

/** A notification that no verdict brought, as it was mailed. */
export interface Warning {
  notice: string;
  run: Json;
  /** When the status first owed it. */
  owedAt: number;
}

/** No status says that the operator has seen it, so it takes effect at some time until `settledAt`. */
export interface CalendarEdit {
  resource: Resource;
  name: string;
  /** None once it is deleted. */
  days?: Json[];
  time: number;
  settledAt: number;
}

export interface Violation {
  /** The same for all violations of one sort. It begins with the promise. */
  kind: string;
  detail: string;
}

export class Facts extends Weather {
  readonly everyJob = new Map<string, JobRecord>();
  /** Those that were not deleted. Nothing is owed to the others. */
  readonly jobs: Map<string, JobRecord>;
  readonly kubeJobs = new Map<string, KubeJob>();
  /** In the order of their starts. */
  readonly containers: Container[] = [];
  readonly calendarEdits: CalendarEdit[] = [];
  readonly foreignUids = new Set<string>();

  constructor(journal: Journal) {
    super(journal);
    for (const change of journal.all("change")) this.readChange(change);
    this.jobs = new Map([...this.everyJob].filter(([, { deletedAt }]) => deletedAt === Infinity));
    const ends = new Map(journal.all("containerEnd").map((end) => [end.pod.metadata.uid, end]));
    for (const start of journal.all("containerStart")) this.readContainer(start, ends.get(start.pod.metadata.uid));
  }

  /** The times for which some toggle disabled the job. `until` is the stated end, or Infinity. */
  disabledSpans({ name }: JobRecord): { from: number; to: number; until: number }[] {
    const toggles = this.journal.all("toggle").filter(({ scope }) => ["cluster", "namespace", name].includes(scope));
    return toggles.flatMap(({ time, isDisabled, scope, until }, index) => {
      const replaces = (later: Entry<"toggle">) => !later.isDisabled || (until && later.until);
      const end = toggles.slice(index + 1).find((later) => later.scope === scope && replaces(later));
      const span = { from: time, to: Math.min(end?.time ?? Infinity, until ?? Infinity), until: until ?? Infinity };
      return isDisabled && time < span.until ? span : [];
    });
  }

  silencedSpans({ name }: JobRecord): { from: number; to: number }[] {
    const silences = this.journal.all("silence").filter(({ job }) => job === name);
    return silences.flatMap(({ time, until }, index) =>
      time < until ? { from: time, to: Math.min(until, silences[index + 1]?.time ?? Infinity) } : [],
    );
  }

  /** Each once, however often and to whomever it was mailed, in the order in which they were owed. */
  warningsOf(job: JobRecord): Warning[] {
    const mails = this.journal.all("mail").filter((mail) => mail.job === job.name);
    return [...new Map(mails.map(({ notification }) => [notification.id, notification])).values()]
      .filter(({ notice }) => notice && notice !== "Recovered")
      .map(({ id, notice, run }) => ({ notice, run, owedAt: job.owedAt.get(id) }))
      .sort((a, b) => a.owedAt - b.owedAt);
  }

  /** The job that an object belongs to, even one that was never stored. */
  jobOf(object: Json): JobRecord | undefined {
    const owner = ownerOf(object);
    if (owner?.kind === "Job") return this.kubeJobs.get(owner.uid)?.job;
    return this.foreignUids.has(owner?.uid) ? undefined : this.everyJob.get(owner?.name ?? object.metadata.name);
  }

  private readChange(change: Entry<"change">): void {
    const { actor, action, resource, object } = change;
    const { name, uid } = object.metadata;
    if (action === "create scheduledjobs") this.everyJob.set(name, new JobRecord(name, change.time));
    if (resource === "scheduledjobs") this.everyJob.get(name).read(change);
    if (resource === "calendars" || resource === "sharedCalendars") {
      const { time, isGone } = change;
      const days = isGone ? undefined : object.spec.days;
      this.calendarEdits.push({ resource, name, days, time, settledAt: this.settledAfter(time) });
    }
    if (actor === "stranger" && action === "create cronjobs") this.foreignUids.add(uid);
    if (resource === "jobs" && this.foreignUids.has(ownerOf(object).uid)) this.foreignUids.add(uid);
    if (this.foreignUids.has(uid)) return;
    if (resource === "cronjobs") this.everyJob.get(name).cronJobChanges.push(change);
    if (resource === "jobs") this.readJobChange(change);
  }

  private readJobChange({ time, actor, object, previous, isGone }: Entry<"change">): void {
    const { name, uid } = object.metadata;
    if (!previous) {
      const job = this.jobOf(object);
      const never = {
        releasedAt: Infinity,
        endedAt: Infinity,
        deletedByUserAt: Infinity,
        unsuspendedByStrangerAt: Infinity,
      };
      this.kubeJobs.set(uid, { job, name, createdAt: time, wasGated: object.spec.suspend, containers: [], ...never });
      job.kubeJobs.push(this.kubeJobs.get(uid));
    }
    const kubeJob = this.kubeJobs.get(uid);
    if (!object.spec.suspend) kubeJob.releasedAt = Math.min(kubeJob.releasedAt, time);
    if (isGone || isFinished(object)) kubeJob.endedAt = Math.min(kubeJob.endedAt, time);
    if (isGone && actor !== "operator") kubeJob.deletedByUserAt = time;
    if (actor === "stranger" && !object.spec.suspend) kubeJob.unsuspendedByStrangerAt = time;
  }

  private readContainer({ time, pod, environment }: Entry<"containerStart">, end?: Entry<"containerEnd">): void {
    const kubeJob = this.kubeJobs.get(ownerOf(pod).uid);
    if (!kubeJob) return;
    const { CRONWARD_SCHEDULED_TIME: scheduledTime, CRONWARD_RUN_ID: runId } = environment;
    const occurrence = scheduledTime ? Date.parse(scheduledTime) : Number(runId.split("-").at(-1)) * 60_000;
    const container = {
      kubeJob,
      podName: pod.metadata.name,
      occurrence,
      from: time,
      to: end?.time ?? Infinity,
      hasSucceeded: end?.hasSucceeded,
    };
    this.containers.push(container);
    kubeJob.containers.push(container);
  }
}

/** The run that a Job is. The status says what asked for it, and the container which occurrence it is. */
export function runOf({ job, name, containers }: KubeJob): { origin: Origin; time: number } {
  const shown = job.shownRuns.get(name);
  // A container that a stranger started was never told its time.
  return { origin: originOf(shown), time: containers[0]?.occurrence || Date.parse(shown?.scheduledTime) };
}

export type Origin = "Schedule" | "Manual" | "Backfill" | "Rerun";

export function originOf(run: Json | undefined): Origin {
  return ["Manual", "Backfill", "Rerun"].includes(run?.trigger) ? run.trigger : "Schedule";
}

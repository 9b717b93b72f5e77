import { lockIdOn } from "../cronjob/labels.js";
import { createdAt, type CronJob, type Job } from "../kubernetes.js";
import type { Ledger } from "../resource/ledger.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import type { Spec } from "../resource/spec.js";
import type { OpenRun, Run, Status } from "../resource/status.js";
import { formatTime, SECOND } from "../time.js";
import { isAtGate, releasedAt } from "../cronjob/jobs.js";
import type { Observation } from "./observation.js";
import { isOurs, ownJobs } from "./ownership.js";
import type { Announcement, Lookup, Write } from "./plan.js";

/** How long the controllers get to act on what they had seen before one of our writes. */
export const SETTLE = 3 * SECOND;

/** One pass's working copy. Each step edits it, and `decide` turns it into a plan. */
export class Draft {
  readonly scheduledJob: ScheduledJob;
  readonly spec: Spec;
  /** The CronJob, if there is one and it is ours. */
  readonly cronJob?: CronJob;
  readonly jobs: Job[];

  readonly status: Status;
  readonly ledger: Ledger;
  active: OpenRun[];
  /** The verdicts of this pass, not yet in the history. */
  readonly verdicts: Run[] = [];
  readonly events: Announcement[] = [];

  /** Most urgent first. One is made only once the status needs no change, so it rests on what is stored. */
  readonly writes: Write[] = [];
  lookup?: Lookup;
  wakeAt = Infinity;

  constructor(
    readonly observation: Observation,
    readonly now: number,
  ) {
    const { scheduledJob, cronJob } = observation;
    this.scheduledJob = scheduledJob;
    this.spec = scheduledJob.spec;
    this.cronJob = cronJob && isOurs(cronJob, scheduledJob) ? cronJob : undefined;
    this.jobs = ownJobs(observation);

    const { metadata, status = {} } = scheduledJob;
    if (status.ledger?.uid === metadata.uid) {
      this.status = { ...status };
      this.ledger = { ...status.ledger };
    } else {
      // A ledger with another UID came from a backup. What happened since is unknown, so we start from now.
      this.status = { ...status, active: undefined, outbox: undefined };
      this.ledger = { uid: metadata.uid, watermark: formatTime(status.ledger ? now : createdAt(scheduledJob)) };
    }
    this.active = this.status.active?.map((run) => ({ ...run })) ?? [];
  }

  /** Whether a time has come. If not, the job is woken then. */
  reached(time: number): boolean {
    if (this.now < time) this.wakeAt = Math.min(this.wakeAt, time);
    return this.now >= time;
  }

  jobOf({ jobUid }: OpenRun): Job | undefined {
    return this.jobs.find(({ metadata }) => metadata.uid === jobUid);
  }

  isRecorded({ metadata }: Job): boolean {
    return this.ledger.recorded?.includes(metadata.uid) ?? false;
  }

  markRecorded(jobUid: string): void {
    this.ledger.recorded = [...(this.ledger.recorded ?? []), jobUid];
  }

  /** Takes runs off the active list. */
  release(...runs: OpenRun[]): void {
    const released = new Set(runs);
    this.active = this.active.filter((run) => !released.has(run));
    for (const { jobUid } of runs) if (jobUid) this.markRecorded(jobUid);
  }

  /** Gives active runs their one verdict. */
  close(runs: OpenRun | OpenRun[], outcome: Omit<Run, "scheduledTime" | "trigger">): void {
    this.release(...[runs].flat());
    for (const { scheduledTime, trigger } of [runs].flat()) this.verdicts.push({ scheduledTime, trigger, ...outcome });
  }

  /** Notes for the overrun warning that a Job keeps an occurrence from starting. */
  blockedBy(holder: string, scheduledTime: string): void {
    if (this.ledger.blocked?.holder === holder) return;
    const lockId = lockIdOn(this.cronJob);
    const job = [...this.jobs, ...(lockId ? this.observation.lockOf(lockId).jobs : [])].find(
      ({ metadata }) => metadata.name === holder,
    );
    // A backlog is older than the run that it waits for.
    const since = Math.max(Date.parse(scheduledTime), job && !isAtGate(job) ? releasedAt(job) : this.now);
    this.ledger.blocked = { holder, since: formatTime(since) };
  }
}

// What a job's verdicts and warnings owe to whom. The rules are those of the cluster.
import { countVerdict, type Counted, type Streak } from "../../core/policy/alerts.js";
import { notificationsFor, type Audience } from "../../core/policy/notifications.js";
import { owe } from "../../core/policy/outbox.js";
import { recipientsOf } from "../../core/policy/recipients.js";
import type { Run } from "../../core/resource/status.js";
import type { JobOutline, JobRecord } from "./state.js";
import { streakOf } from "./streak.js";

/** Where notifications come from, and who can get them. */
export interface Origin {
  audience: Audience;
  /** As an absolute path. */
  jobsFile: string;
}

/** Keeps one job's streak and outbox, at one instant. */
export class Teller {
  constructor(
    private readonly job: JobOutline,
    private readonly record: JobRecord,
    private readonly origin: Origin,
    private readonly now: number,
  ) {}

  get streak(): Streak {
    return streakOf(this.record, this.now);
  }

  /** Before the verdict is in the history. */
  tellVerdict(run: Run, isSilenced: boolean): void {
    const counted = countVerdict(this.streak, run, { spec: this.job.options, isSilenced, now: this.now });
    // This alert says all that one for the end of a silence would.
    if (counted.tidings?.isAlert && counted.tidings.standing) this.record.silencedUntil = undefined;
    this.tell(counted);
  }

  tell({ streak, tidings }: Counted): void {
    if (!tidings) return;
    const { job, record } = this;
    record.streak = streak;
    const owed = notificationsFor(recipientsOf(job.options), this.audience(), tidings);
    if (owed.length === 0) return;
    record.outbox = {
      jobName: job.name,
      withoutLog: job.options.alerts?.includeLog === false,
      timeZone: job.options.timeZone,
      runbook: job.options.alerts?.runbook,
      jobsFile: this.origin.jobsFile,
      notifications: owed.reduce(owe, record.outbox?.notifications ?? []),
    };
  }

  /** A rerun from a shell that lacks the scheduler's channels must still resolve their incident. */
  private audience(): Audience {
    const { uid, hearingOf } = this.origin.audience;
    const known = new Map(this.record.home?.channels);
    return { uid: `${uid} ${this.job.id}`, hearingOf: (channel) => hearingOf(channel) ?? known.get(channel) };
  }
}

import { owedBy, versionOf } from "../../core/archive/owed.js";
import type { ArchivedJob } from "../../core/archive/writing.js";
import { Calendar } from "../../core/calendar/calendar.js";
import { currentEra } from "../../core/decision/ledger/eras.js";
import type { ArchiveReceipts } from "../../core/decision/observation.js";
import { timeZoneOf } from "../../core/job-timing.js";
import type { Entry } from "../../core/resource/archive.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";

/** What one job's stored status owes, and how far this process has got with it. It outlives a job that is deleted. */
export class Account {
  /** Absent until something has been tried. */
  receipts?: ArchiveReceipts;
  /** No entry is written before this, by `performance.now()`. */
  dueAt = 0;
  failures = 0;
  /** By the ids of their entries: since when logs could not be read. */
  private readonly unreadableSince = new Map<string, number>();
  private written = new Set<string>();
  private settled = new Set<string>();

  constructor(
    public scheduledJob: ScheduledJob,
    private readonly namespaceUid: string,
  ) {}

  get job(): ArchivedJob {
    const { metadata, status } = this.scheduledJob;
    const { namespace, name, uid } = metadata;
    const era = status?.ledger && currentEra(status.ledger);
    const calendar = era && Calendar.tryOf(era);
    return { namespace, namespaceUid: this.namespaceUid, name, uid, timeZone: timeZoneOf(this.scheduledJob), calendar };
  }

  get unsettled(): Entry[] {
    return owedBy(this.scheduledJob).filter((entry) => !this.settled.has(versionOf(entry)));
  }

  get unwritten(): Entry[] {
    return this.unsettled.filter((entry) => !this.written.has(versionOf(entry)));
  }

  /** Those whose logs could not be read come last. */
  get awaitingLog(): Entry[] {
    const since = ({ id }: Entry): number => this.unreadableSince.get(id) ?? -1;
    return this.unsettled.filter((entry) => this.written.has(versionOf(entry))).sort((a, b) => since(a) - since(b));
  }

  unreadableMs({ id }: Entry): number {
    return performance.now() - (this.unreadableSince.get(id) ?? performance.now());
  }

  /** Forgets what has left the status. */
  update(scheduledJob: ScheduledJob): void {
    this.scheduledJob = scheduledJob;
    const owed = owedBy(scheduledJob).map(versionOf);
    this.written = new Set(owed.filter((version) => this.written.has(version)));
    this.settled = new Set(owed.filter((version) => this.settled.has(version)));
    this.receipts &&= { ...this.receipts, settled: this.settled };
  }

  noteWritten(entries: Entry[]): void {
    for (const entry of entries) (entry.log === "Owed" ? this.written : this.settled).add(versionOf(entry));
    // A full disk may take the entries that it has already, and then refuse the log again.
    this.receipts = { settled: this.settled, error: this.awaitingLog.length > 0 ? this.receipts?.error : undefined };
  }

  noteLogWritten(entry: Entry): void {
    this.settled.add(versionOf(entry));
    this.unreadableSince.delete(entry.id);
    this.receipts = { settled: this.settled };
  }

  /** Once the entry is written, it waits only for its log, so the status should stop showing the archive's last error. */
  noteUnreadable(entry: Entry): void {
    if (!this.unreadableSince.has(entry.id)) this.unreadableSince.set(entry.id, performance.now());
    if (this.written.has(versionOf(entry))) this.receipts = { settled: this.settled };
  }

  /** A database that has failed over may lack what it took a moment ago, so all that is unsettled is written again. */
  noteFailure(error: string): void {
    this.written.clear();
    this.receipts = { settled: this.settled, error };
  }
}

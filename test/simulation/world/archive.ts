// The archive's database, as core/archive/writing.ts describes it.
import { ArchiveError, type ArchivedJob, type RunLog } from "../../../core/archive/writing.js";
import { namedCauseOf, withoutVerdictOf } from "../../../core/policy/history.js";
import type { Entry } from "../../../core/resource/archive.js";
import type { Json, Row, Tables } from "../journal.js";
import type { Cluster } from "./cluster.js";

export class Archive {
  private readonly tables: Tables;

  constructor(private readonly cluster: Cluster) {
    this.tables = cluster.journal.archive;
  }

  write(job: ArchivedJob, entries: Entry[]): void {
    if (this.cluster.archiveTroubles.find("archive", "refusal", job.name))
      throw new ArchiveError("The archive refuses this data.", false);
    for (const entry of entries) {
      const row = { id: entry.id, job: job.name, uid: job.uid, time: this.cluster.clock.now };
      const isKnown = (rows: Row[]) => rows.some(({ id }) => id === entry.id);
      if (entry.run && !isKnown(this.tables.verdicts)) this.addVerdict(row, entry);
      if (entry.action && !isKnown(this.tables.actions)) this.tables.actions.push({ ...row, ...entry.action });
      if (entry.gap) this.putGap(row, entry.gap);
      if (entry.retraction) this.retract(job, entry);
    }
  }

  writeLog(job: ArchivedJob, { id, run }: Entry, log: RunLog): void {
    if (log.state === "Stored" && this.cluster.archiveTroubles.find("archive", "fullDisk"))
      throw new ArchiveError("The archive's disk is full.");
    const rows = this.verdictsOf(job.uid);
    const row = rows.find((row) => row.id === id) ?? rows.find((row) => isAlike(row.run, run) && holds(row.run, run));
    if (!row || row.log?.state === "Stored") return;
    row.log = { ...log, content: "content" in log ? String(log.content) : undefined, time: this.cluster.clock.now };
  }

  /** An earlier verdict may be there already, also in parts, but not among those that were recorded with it. */
  private addVerdict(row: Row, { run, log, isEarlier, time: recordedAt }: Entry): void {
    const before = isEarlier ? this.verdictsOf(row.uid).filter((other) => other.recordedAt !== recordedAt) : [];
    const alike = before.filter((other) => isAlike(other.run, run));
    if (alike.some((other) => holds(other.run, run))) return;
    for (const part of alike.filter((other) => holds(run, other.run))) this.removeVerdict(part);
    this.tables.verdicts.push({ ...row, recordedAt, run, log: log && { state: log, time: row.time } });
  }

  /** A write that was held up must not shrink it again. */
  private putGap(row: Row, gap: Json): void {
    const known = this.tables.gaps.find(({ id }) => id === row.id);
    if (!known) this.tables.gaps.push({ ...row, ...gap });
    else if (gap.verdicts >= known.verdicts && gap.actions >= known.actions) Object.assign(known, gap);
  }

  private retract(job: ArchivedJob, { id, retraction }: Entry): void {
    if (this.tables.retractions.includes(id)) return;
    this.tables.retractions.push(id);
    const rows = this.verdictsOf(job.uid).reverse();
    const before = rows.map(({ run }) => run);
    const after = withoutVerdictOf(retraction, before, job.calendar);
    const [row, rest] = [rows.find(({ run }) => !after.includes(run)), after.find((run) => !before.includes(run))];
    if (rest) row.run = rest;
    else if (row) this.removeVerdict(row);
  }

  private verdictsOf(uid: string): Tables["verdicts"] {
    return this.tables.verdicts.filter((row) => row.uid === uid);
  }

  private removeVerdict(row: Row): void {
    this.tables.verdicts = this.tables.verdicts.filter((other) => other !== row);
  }
}

function isAlike(a: Json, b: Json): boolean {
  const fields = ["verdict", "reason", "jobName", "startTime", "origin", "movedFrom"];
  return fields.every((field) => a[field] === b[field]) && namedCauseOf(a) === namedCauseOf(b);
}

function holds(outer: Json, inner: Json): boolean {
  const startOf = (run: Json) => run.firstScheduledTime ?? run.scheduledTime;
  return (
    startOf(outer) <= startOf(inner) &&
    inner.scheduledTime <= outer.scheduledTime &&
    (inner.count ?? 1) <= (outer.count ?? 1)
  );
}

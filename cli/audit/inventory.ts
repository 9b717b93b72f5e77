// What has been read for an audit, and what could not be.
import { isManagedCronJob } from "../../core/cronjob/managed.js";
import { readCronJob, type AuditedCronJob } from "../../core/audit/objects.js";

export class Inventory {
  readonly cronJobs: AuditedCronJob[] = [];
  /** `file:line` of each that comes from a file. */
  readonly sources = new Map<AuditedCronJob, string>();
  /** How many were passed over because cronward manages them. */
  managed = 0;
  /** Each of these fails the audit, and stops nothing. */
  readonly errors: string[] = [];
  /** What the audit could not look at. */
  readonly limits: string[] = [];

  /** Throws an InputError for one that cannot be read. */
  add(object: unknown, source?: string): void {
    const cronJob = readCronJob(object);
    if (isManagedCronJob(cronJob)) {
      this.managed++;
      return;
    }
    this.cronJobs.push(cronJob);
    if (source) this.sources.set(cronJob, source);
  }
}

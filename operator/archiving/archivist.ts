import type { Logger } from "pino";
import { owedBy } from "../../core/archive/owed.js";
import { ArchiveError, type ArchiveSettings, type ArchiveWriter, type RunLog } from "../../core/archive/writing.js";
import type { ArchiveReceipts } from "../../core/decision/observation.js";
import { messageOf } from "../../core/errors.js";
import { mayArchiveLog } from "../../core/policy/keep.js";
import type { Entry } from "../../core/resource/archive.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { truncate } from "../../core/text.js";
import { MINUTE, SECOND } from "../../core/time.js";
import { delayAfter } from "../../kube/backoff.js";
import type { Client } from "../../kube/client.js";
import { WorkQueue } from "../../kube/queue.js";
import { keyOf } from "../../kube/resources.js";
import type { Caches } from "../caches.js";
import type { Metrics } from "../metrics.js";
import { PRIORITY, type Wake } from "../priority.js";
import { Account } from "./account.js";
import { Link } from "./link.js";
import { fetchRunLog } from "./run-log.js";

export interface ArchivistParts {
  client: Client;
  caches: Caches;
  writer: ArchiveWriter;
  settings: Pick<ArchiveSettings, "logBytes" | "logDays">;
  log: Logger;
  metrics: Pick<Metrics, "countLost">;
  wake: Wake;
  /** Throws once we are no longer the leader. */
  assertLeading: () => void;
}

/** A verdict's notifications go first. */
const HEAD_START_MS = SECOND;
const RETRY = { firstMs: SECOND, longestMs: 10 * SECOND };
const LOG_RETRY = { firstMs: SECOND, longestMs: MINUTE };
/** For a node that does not give a log. */
const LOG_PATIENCE_MS = 10 * MINUTE;

/**
 * Writes what stored statuses owe to the archive, and gives the decision its receipts. Nothing waits for it.
 * Logs have a queue of their own, so that a dead node holds up no verdict. Both queues hold the UIDs of jobs.
 */
export class Archivist {
  readonly link: Link;
  private readonly accounts = new Map<string, Account>();
  private readonly entries = this.startQueue(RETRY, (account) => this.writeEntries(account));
  private readonly logs = this.startQueue(LOG_RETRY, (account) => this.writeNextLog(account));

  constructor(private readonly parts: ArchivistParts) {
    this.link = new Link(parts.log);
    parts.caches.scheduledJobs.onChange((current, previous) => {
      if (previous && current?.metadata.uid !== previous.metadata.uid) this.takeOn(previous);
    });
  }

  get unsettled(): Entry[] {
    return [...this.accounts.values()].flatMap((account) => account.unsettled);
  }

  receiptsOf({ metadata }: ScheduledJob): ArchiveReceipts | undefined {
    return this.accounts.get(metadata.uid)?.receipts;
  }

  /** Takes on what is new in a job's status. */
  review(key: string): void {
    const scheduledJob = this.parts.caches.scheduledJobs.get(key);
    if (scheduledJob) this.takeOn(scheduledJob);
  }

  /** Waits for nothing: the next leader writes again what has no receipt in a status. */
  stop(): void {
    for (const queue of [this.entries, this.logs]) void queue.stop();
    const deleted = [...this.accounts.values()].filter((account) => this.isDeleted(account));
    const scheduledJobs = deleted.map(({ scheduledJob }) => keyOf(scheduledJob.metadata));
    if (deleted.length > 0) this.parts.log.error({ scheduledJobs }, "What deleted jobs owed to the archive is lost");
  }

  private takeOn(scheduledJob: ScheduledJob): void {
    const { caches } = this.parts;
    const { uid, namespace } = scheduledJob.metadata;
    if (owedBy(scheduledJob).length === 0) return void this.accounts.delete(uid);
    let account = this.accounts.get(uid);
    const wasIdle = !account?.unwritten.length;
    if (!account) {
      // The namespace's own event, which its watch is about to bring, wakes the job.
      const namespaceUid = caches.namespaces.get(namespace)?.metadata.uid;
      if (!namespaceUid || !caches.isWholeFor(scheduledJob)) return;
      account = new Account(scheduledJob, namespaceUid);
      this.accounts.set(uid, account);
    }
    this.countOverflow(account.scheduledJob, scheduledJob);
    account.update(scheduledJob);
    if (wasIdle) account.dueAt = performance.now() + HEAD_START_MS;
    this.proceed(account);
  }

  private proceed(account: Account): void {
    const { uid } = account.scheduledJob.metadata;
    if (account.unwritten.length > 0) this.entries.add(uid);
    if (account.unsettled.length === 0 && this.isDeleted(account)) this.accounts.delete(uid);
  }

  /** Resolves to the milliseconds after which to come back. */
  private async writeEntries(account: Account): Promise<number | undefined> {
    const entries = account.unwritten;
    if (entries.length === 0) return undefined;
    if (performance.now() < account.dueAt) return account.dueAt - performance.now();
    const { job } = account;
    await this.write(account, async (writer) => {
      await writer.write(job, entries);
      account.noteWritten(entries);
      if (account.awaitingLog.length > 0) this.logs.add(job.uid);
      else account.failures = 0;
    });
    return undefined;
  }

  /** One log at a time, so that a job with a backlog takes turns with the others. */
  private async writeNextLog(account: Account): Promise<number | undefined> {
    const [entry] = account.awaitingLog;
    if (!entry) return undefined;
    const log = await this.fetchLog(account, entry);
    await this.write(account, async (writer) => {
      await writer.writeLog(account.job, entry, log);
      account.noteLogWritten(entry);
      account.failures = 0;
      if (log.state === "Lost" && !entry.isEarlier) this.tellOfLoss(account, entry, log.cause);
    });
    return account.awaitingLog.length > 0 ? 0 : undefined;
  }

  private async fetchLog(account: Account, entry: Entry): Promise<RunLog> {
    const { settings, wake } = this.parts;
    const { scheduledJob } = account;
    if (!mayArchiveLog(scheduledJob.spec, settings)) return { state: "Withheld" };
    try {
      return await fetchRunLog({ ...this.parts, logBytes: settings.logBytes }, scheduledJob, entry);
    } catch (error) {
      if (account.unreadableMs(entry) >= LOG_PATIENCE_MS)
        return { state: "Lost", cause: truncate(`It could not be read: ${messageOf(error)}`) };
      account.noteUnreadable(entry);
      if (account.scheduledJob.status?.archive?.error) wake(keyOf(scheduledJob.metadata), PRIORITY.sweep);
      throw error;
    }
  }

  /** A failure goes to the status, and the account begins again after a pause. */
  private async write(account: Account, call: (writer: ArchiveWriter) => Promise<void>): Promise<void> {
    const { writer, log, wake, assertLeading } = this.parts;
    const key = keyOf(account.scheduledJob.metadata);
    const errorBefore = account.receipts?.error;
    assertLeading();
    try {
      await this.link.use(() => call(writer));
      wake(key, PRIORITY.sweep);
    } catch (error) {
      if (!(error instanceof ArchiveError)) throw error;
      account.noteFailure(truncate(error.message));
      account.dueAt = performance.now() + delayAfter(++account.failures, RETRY);
      if (!errorBefore) wake(key, PRIORITY.sweep);
      if (!errorBefore && !error.isOutage) log.error({ scheduledJob: key, error: error.message }, "Archiving failed");
    }
    this.proceed(account);
  }

  private tellOfLoss({ scheduledJob }: Account, { run }: Entry, cause: string): void {
    this.parts.metrics.countLost("log", 1);
    const fields = { scheduledJob: keyOf(scheduledJob.metadata), job: run?.jobName, error: cause };
    this.parts.log.warn(fields, "A run is archived without its log");
  }

  private countOverflow(before: ScheduledJob, after: ScheduledJob): void {
    for (const { id, gap } of owedBy(after)) {
      if (gap?.cause !== "Overflow") continue;
      const known = owedBy(before).find((entry) => entry.id === id)?.gap;
      this.parts.metrics.countLost("verdict", Math.max(0, (gap.verdicts ?? 0) - (known?.verdicts ?? 0)));
      this.parts.metrics.countLost("action", Math.max(0, (gap.actions ?? 0) - (known?.actions ?? 0)));
    }
  }

  private isDeleted({ scheduledJob: { metadata } }: Account): boolean {
    return this.parts.caches.scheduledJobs.get(keyOf(metadata))?.metadata.uid !== metadata.uid;
  }

  private startQueue(retry: typeof RETRY, work: (account: Account) => Promise<number | undefined>): WorkQueue {
    const queue = new WorkQueue({
      concurrency: 4,
      retry,
      work: async (uid) => {
        const account = this.accounts.get(uid);
        return account && work(account);
      },
      onError: (uid, error) => {
        const metadata = this.accounts.get(uid)?.scheduledJob.metadata;
        const fields = { scheduledJob: metadata && keyOf(metadata), error: messageOf(error) };
        this.parts.log.warn(fields, "Archiving will be tried again");
      },
    });
    queue.start();
    return queue;
  }
}

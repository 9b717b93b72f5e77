import { Readable } from "node:stream";
import { messageOf } from "../../core/errors.js";
import { reachedBy, stillOwed, withoutDelivered, type Reached } from "../../core/policy/outbox.js";
import type { Notification } from "../../core/resource/status.js";
import { SECOND } from "../../core/time.js";
import type { Delivery, Sender } from "../../notify/delivery.js";
import { readLogTail, type LogTail } from "../../notify/log-tail.js";
import { log } from "../../runner/log.js";
import { logFolderOf } from "../logs/layout.js";
import { LogReader } from "../logs/read.js";
import type { JobRecord, State } from "../rules/state.js";
import type { StateDirectory } from "../store/state-directory.js";
import { prospectsOf } from "./prospects.js";

/** One notification of one job. */
export interface Parcel extends Omit<NonNullable<JobRecord["outbox"]>, "notifications"> {
  jobId: string;
  notification: Notification;
}

export function parcelsIn({ jobs }: State): Parcel[] {
  return Object.entries(jobs).flatMap(
    ([jobId, { outbox }]) => outbox?.notifications.map((notification) => ({ ...outbox, jobId, notification })) ?? [],
  );
}

/** Tries once what the state owes to one destination, and stores what came of it. */
export class Rounds {
  /** Kept until they are stored, so this process sends nothing twice even while the disk is full. */
  private readonly receipts = new Map<string, Reached>();
  private storedAt = -Infinity;

  /** @param channel `undefined` for mail. */
  constructor(
    private readonly directory: StateDirectory,
    private readonly channel: string | undefined,
    private readonly sender: Sender,
  ) {}

  /** Gives the last attempt that left something owed. The caller holds the destination's lock. */
  async make(isCutOff: () => boolean): Promise<Delivery | undefined> {
    let failure: Delivery | undefined;
    // After a failure, a job's later notifications to the same recipients wait. That keeps their order.
    const held = new Set<string>();
    const state = this.directory.read();
    for (const parcel of parcelsIn(state)) {
      if (isCutOff() || failure?.outage) break;
      const { jobId, notification } = parcel;
      const to = stillOwed(notification, this.receipts.get(notification.id));
      const line = [jobId, ...to].join();
      if (notification.channel !== this.channel || to.length === 0 || held.has(line)) continue;

      const delivery = await this.send({ ...parcel, notification: { ...notification, to } }, state);
      if (stillOwed({ ...notification, to }, delivery).length > 0) {
        failure = delivery;
        held.add(line);
      }
      if (performance.now() - this.storedAt > SECOND) await this.storeReceipts();
    }
    await this.storeReceipts();
    return failure;
  }

  private async send(parcel: Parcel, state: State): Promise<Delivery> {
    const { jobId, jobName: name, withoutLog, notification, timeZone, runbook, jobsFile } = parcel;
    const content = withoutLog ? { withoutLog } : { log: await this.logOf(parcel) };
    const local = { jobsFile, stateDir: this.directory.path };
    const prospects = prospectsOf(state, jobId, notification, Date.now());
    const report = { job: { name }, notification, timeZone, runbook, local, prospects, ...content };
    const delivery = await this.sender.send(report);

    const { delivered, refused, error } = delivery;
    if (delivered.length + refused.length > 0) {
      this.receipts.set(notification.id, reachedBy(this.receipts.get(notification.id), delivery));
    }
    if (error) {
      const what = this.channel === undefined ? "mail" : "notification";
      const next = stillOwed(notification, delivery).length > 0 ? "It will be tried again." : "It is given up.";
      log("error", `The ${what} about ${name} did not reach everyone: ${error.replace(/\.?$/, ".")} ${next}`, {
        job: name,
      });
    }
    return delivery;
  }

  private async logOf({ jobId, jobName, notification }: Parcel): Promise<LogTail | undefined> {
    const folder = logFolderOf(this.directory.logs, jobId, notification.run.jobName ?? "");
    try {
      const content = folder && new LogReader(folder).read();
      return content ? await readLogTail(Readable.from([content])) : undefined;
    } catch (error) {
      log("error", `A log of ${jobName} cannot be read: ${messageOf(error)}`, { job: jobName });
      return undefined;
    }
  }

  private async storeReceipts(): Promise<void> {
    if (this.receipts.size === 0) return;
    await this.directory.update(({ jobs }) => {
      for (const record of Object.values(jobs)) {
        const notifications = withoutDelivered(record.outbox?.notifications ?? [], this.receipts);
        record.outbox = record.outbox && notifications.length > 0 ? { ...record.outbox, notifications } : undefined;
      }
    });
    this.receipts.clear();
    this.storedAt = performance.now();
  }
}

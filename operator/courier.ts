import type { Logger } from "pino";
import type { Receipt } from "../core/decision/observation.js";
import { stillOwed } from "../core/decision/outbox.js";
import { messageOf } from "../core/errors.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Notification } from "../core/resource/status.js";
import type { Client } from "../kube/client.js";
import { WorkQueue } from "../kube/queue.js";
import { keyOf } from "../kube/resources.js";
import type { Delivery, Sender } from "../notify/delivery.js";
import type { Caches } from "./caches.js";
import { readRunLog } from "./run-log.js";

export interface CourierParts {
  client: Client;
  caches: Caches;
  log: Logger;
  mail: Sender;
  channels: Map<string, Sender>;
  /** Throws once we are no longer the leader. */
  assertLeading: () => void;
  /** Told the key of a job that has a new receipt. */
  onReceipt: (key: string) => void;
}

/** Mail and each channel have one, so that a dead destination holds up no other. */
interface Lane {
  queue: WorkQueue;
  outage?: { delivery: Delivery; until: number };
}

/** A node that does not answer delays a mail by a few seconds; then it goes without the log. */
const LOG_ATTEMPTS = 3;
const OUTAGE_MS = 2000;
const NO_RECEIPTS = new Map<string, Receipt>();

/**
 * Delivers what stored outboxes owe. It keeps a receipt for each attempt until the decision has entered
 * that in the status, so nothing is sent twice by one process.
 */
export class Courier {
  private readonly receipts = new Map<string, Map<string, Receipt>>();
  private readonly logFailures = new Map<string, number>();
  private readonly lanes = new Map<string | undefined, Lane>();
  private isStopped = false;

  constructor(private readonly parts: CourierParts) {}

  receiptsOf({ metadata }: ScheduledJob): ReadonlyMap<string, Receipt> {
    return this.receipts.get(keyOf(metadata)) ?? NO_RECEIPTS;
  }

  /** The jobs whose status may not show all that was delivered. */
  get unsettled(): string[] {
    return [...this.receipts.keys()];
  }

  /** Takes on what is new in a job's outbox, and forgets what has left it. */
  review(key: string): void {
    const outbox = this.outboxOf(key);
    const ids = outbox.map(({ id }) => id);
    const kept = [...(this.receipts.get(key) ?? [])].filter(([id]) => ids.includes(id));
    if (kept.length > 0) this.receipts.set(key, new Map(kept));
    else this.receipts.delete(key);
    if (this.isStopped) return;
    for (const notification of outbox) {
      // A monitor takes the last message for the job's state, so a channel gets them in order.
      const { id, channel } = notification;
      if (channel && outbox.find((entry) => entry.channel === channel) !== notification) continue;
      const [{ queue }, parcel] = [this.laneOf(channel), `${key} ${id}`];
      if (!queue.has(parcel)) queue.add(parcel);
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([...this.lanes.values()].map(({ queue }) => queue.stop()));
  }

  private laneOf(channel: string | undefined): Lane {
    const known = this.lanes.get(channel);
    if (known) return known;
    const queue = new WorkQueue({
      concurrency: 4,
      retry: { firstMs: 1000, longestMs: 60_000 },
      work: (parcel) => this.deliver(parcel),
      onError: (parcel, error) =>
        this.parts.log.warn({ parcel, error: messageOf(error) }, "Delivery will be tried again"),
    });
    queue.start();
    const lane = { queue };
    this.lanes.set(channel, lane);
    return lane;
  }

  private outboxOf(key: string): Notification[] {
    const { metadata, status } = this.parts.caches.scheduledJobs.get(key) ?? {};
    return status?.ledger?.uid === metadata?.uid ? (status?.outbox ?? []) : [];
  }

  private async deliver(parcel: string): Promise<undefined> {
    const [key = "", id = ""] = parcel.split(" ");
    const scheduledJob = this.parts.caches.scheduledJobs.get(key);
    const notification = this.outboxOf(key).find((entry) => entry.id === id);
    const earlier = this.receipts.get(key)?.get(id);
    const to = notification ? stillOwed(notification, earlier) : [];
    if (!scheduledJob || !notification || to.length === 0) return void this.logFailures.delete(parcel);

    const delivery = await this.send(parcel, scheduledJob, { ...notification, to });
    const receipt = {
      delivered: [...(earlier?.delivered ?? []), ...delivery.delivered],
      refused: [...(earlier?.refused ?? []), ...delivery.refused],
      error: delivery.error,
    };
    this.receipts.set(key, new Map(this.receipts.get(key)).set(id, receipt));
    this.parts.onReceipt(key);
    if (stillOwed(notification, receipt).length > 0) throw new Error(delivery.error);
    this.logFailures.delete(parcel);
  }

  private async send(parcel: string, scheduledJob: ScheduledJob, notification: Notification): Promise<Delivery> {
    const { channel, to } = notification;
    const sender = channel === undefined ? this.parts.mail : this.parts.channels.get(channel);
    if (!sender) return { delivered: [], refused: to, error: "The chart no longer defines that channel." };
    const lane = this.laneOf(channel);
    // While the server is down, one attempt answers for the others, and no log is read in vain.
    if (lane.outage && performance.now() < lane.outage.until) return lane.outage.delivery;

    const log = await this.logOf(parcel, scheduledJob, notification);
    this.parts.assertLeading();
    const { namespace, name } = scheduledJob.metadata;
    const delivery = await sender.send({ job: { namespace, name }, notification, log });
    lane.outage = delivery.outage
      ? { delivery: { ...delivery, refused: [] }, until: performance.now() + OUTAGE_MS }
      : undefined;
    return delivery;
  }

  private async logOf(parcel: string, scheduledJob: ScheduledJob, { run }: Notification): Promise<string | undefined> {
    const { jobs, pods } = this.parts.caches.childrenOf(scheduledJob);
    const recorded = scheduledJob.status?.ledger?.recorded ?? [];
    const job = jobs.find(({ metadata }) => metadata.name === run.jobName && recorded.includes(metadata.uid));
    try {
      return job && (await readRunLog(this.parts.client, job, pods));
    } catch (error) {
      const failures = (this.logFailures.get(parcel) ?? 0) + 1;
      this.logFailures.set(parcel, failures);
      if (failures < LOG_ATTEMPTS) throw error;
      return undefined;
    }
  }
}

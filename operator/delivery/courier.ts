import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { messageOf } from "../../core/errors.js";
import type { Client } from "../../kube/client.js";
import { WorkQueue } from "../../kube/queue.js";
import type { Delivery, MailSender, Sender } from "../../notify/delivery.js";
import type { Report } from "../../notify/message.js";
import type { Caches } from "../caches.js";
import type { Settings } from "../settings.js";
import { Digests } from "./digests.js";
import { labelOf, type Parcel, type Parcels } from "./parcels.js";
import { readRunLog } from "./run-log.js";

export interface CourierParts {
  client: Client;
  caches: Caches;
  parcels: Parcels;
  settings: Pick<Settings, "includeLogs" | "mailRate">;
  log: Logger;
  mail: MailSender;
  channels: Map<string, Sender>;
  /** Throws once we are no longer the leader. */
  assertLeading: () => void;
}

/** Mail and each channel have one, so that a dead destination holds up no other. */
interface Lane {
  queue: WorkQueue;
  outage?: { delivery: Delivery; until: number };
}

/** A node that does not answer delays a mail by a few seconds; then it goes without the log. */
const LOG_ATTEMPTS = 3;
const OUTAGE_MS = 2000;

/** Delivers what is owed, and tries again until it has arrived or is refused for good. */
export class Courier {
  private readonly logFailures = new LRUCache<string, number>({ max: 1000 });
  private readonly lanes = new Map<string | undefined, Lane>();
  private readonly digests?: { sender: Digests; queue: WorkQueue };
  private isStopped = false;

  constructor(private readonly parts: CourierParts) {
    const { settings, parcels, mail, assertLeading } = parts;
    if (!settings.mailRate) return;
    const sender = new Digests(settings.mailRate, parcels, (excess) => {
      assertLeading();
      return mail.sendDigest(excess);
    });
    this.digests = { sender, queue: this.startQueue((namespace) => sender.send(namespace, Date.now())) };
  }

  /** Takes on what is new in a job's outbox, and forgets what has left it. */
  review(key: string): void {
    this.parts.parcels.tidy(key);
    if (this.isStopped) return;
    const outbox = this.parts.parcels.outboxOf(key);
    for (const notification of outbox) {
      // A monitor takes the last message for the job's state, so a channel gets them in order.
      const { channel } = notification;
      if (channel && outbox.find((entry) => entry.channel === channel) !== notification) continue;
      const [{ queue }, label] = [this.laneOf(channel), labelOf(key, notification)];
      if (!queue.has(label)) queue.add(label);
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([...this.lanes.values(), this.digests].map(async (lane) => lane?.queue.stop()));
  }

  private laneOf(channel: string | undefined): Lane {
    const lane = this.lanes.get(channel) ?? { queue: this.startQueue((label) => this.deliver(label)) };
    this.lanes.set(channel, lane);
    return lane;
  }

  private startQueue(work: (key: string) => Promise<number | undefined>): WorkQueue {
    const queue = new WorkQueue({
      concurrency: 4,
      retry: { firstMs: 1000, longestMs: 60_000 },
      work,
      onError: (parcel, error) =>
        this.parts.log.warn({ parcel, error: messageOf(error) }, "Delivery will be tried again"),
    });
    queue.start();
    return queue;
  }

  private async deliver(label: string): Promise<undefined> {
    const { parcels } = this.parts;
    const parcel = parcels.find(label);
    if (!parcel || this.holdForDigest(parcel)) return;
    const delivery = await this.send(parcel);
    parcels.record(parcel, delivery);
    if (parcels.find(label)) throw new Error(delivery.error);
  }

  private holdForDigest(parcel: Parcel): boolean {
    if (parcel.notification.channel !== undefined || !this.digests?.sender.holds(parcel, Date.now())) return false;
    const { namespace } = parcel.scheduledJob.metadata;
    if (!this.digests.queue.has(namespace)) this.digests.queue.add(namespace);
    return true;
  }

  private async send(parcel: Parcel): Promise<Delivery> {
    const { scheduledJob, notification } = parcel;
    const { channel, to } = notification;
    const sender = channel === undefined ? this.parts.mail : this.parts.channels.get(channel);
    if (!sender) return { delivered: [], refused: to, error: "The chart no longer defines that channel." };
    const lane = this.laneOf(channel);
    // While the server is down, one attempt answers for the others, and no log is read in vain.
    if (lane.outage && performance.now() < lane.outage.until) return lane.outage.delivery;

    const log = await this.logOf(parcel);
    this.parts.assertLeading();
    const { namespace, name } = scheduledJob.metadata;
    const delivery = await sender.send({ job: { namespace, name }, notification, ...log });
    lane.outage = delivery.outage
      ? { delivery: { ...delivery, refused: [] }, until: performance.now() + OUTAGE_MS }
      : undefined;
    return delivery;
  }

  private async logOf({
    label,
    scheduledJob,
    notification: { run },
  }: Parcel): Promise<Pick<Report, "log" | "withoutLog">> {
    const { settings, caches, client } = this.parts;
    if (!settings.includeLogs || scheduledJob.spec.alerts?.includeLog === false) return { withoutLog: true };
    const { jobs, pods } = caches.childrenOf(scheduledJob);
    const recorded = scheduledJob.status?.ledger?.recorded ?? [];
    const job = jobs.find(({ metadata }) => metadata.name === run.jobName && recorded.includes(metadata.uid));
    try {
      return { log: job && (await readRunLog(client, job, pods)) };
    } catch (error) {
      const failures = (this.logFailures.get(label) ?? 0) + 1;
      this.logFailures.set(label, failures);
      if (failures < LOG_ATTEMPTS) throw error;
      return {};
    }
  }
}

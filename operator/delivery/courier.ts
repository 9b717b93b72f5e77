import type { Logger } from "pino";
import { messageOf } from "../../core/errors.js";
import { timeZoneOf } from "../../core/job-timing.js";
import { isObserved } from "../../core/observing.js";
import { delayAfter } from "../../kube/backoff.js";
import type { Client } from "../../kube/client.js";
import { WorkQueue } from "../../kube/queue.js";
import type { Delivery, MailSender, Sender } from "../../notify/delivery.js";
import type { Report } from "../../notify/message.js";
import { tellingAttemptOf } from "../attempt.js";
import type { Caches } from "../caches.js";
import type { Settings } from "../settings.js";
import { Digests } from "./digests.js";
import { LogQueue } from "./log-queue.js";
import { LogReader } from "./log-reader.js";
import { Outage } from "./outage.js";
import { labelOf, type Parcel, type Parcels } from "./parcels.js";
import { prospectsOf } from "./prospects.js";
import { SlowLine } from "./slow-line.js";

export interface CourierParts {
  client: Client;
  caches: Caches;
  parcels: Parcels;
  settings: Pick<Settings, "includeLogs" | "mailRate" | "clusterName" | "dashboardUrl">;
  log: Logger;
  mail: MailSender;
  channels: Map<string, Sender>;
  /** Throws once we are no longer the leader. */
  assertLeading: () => void;
}

/** Mail and each channel have one, so that a dead destination holds up no other. */
interface Lane {
  queue: WorkQueue;
  logs: LogQueue;
  slowLine: SlowLine;
  outage: Outage;
  /** The UIDs of the jobs that have a notification on its way to the channel. */
  underWay: Set<string>;
}

const RETRY = { firstMs: 1000, longestMs: 60_000 };

/** Delivers what is owed, and tries again until it has arrived or is refused for good. */
export class Courier {
  private readonly logReader: LogReader;
  /** For each parcel. A queue's own count would start again whenever the parcel goes to fetch its log. */
  private readonly failures = new Map<string, number>();
  private readonly lanes = new Map<string | undefined, Lane>();
  private readonly digests?: { sender: Digests; queue: WorkQueue };
  private isStopped = false;

  constructor(private readonly parts: CourierParts) {
    const { client, log, settings, parcels, mail, assertLeading } = parts;
    this.logReader = new LogReader(client, log);
    if (!settings.mailRate) return;
    const sender = new Digests(settings.mailRate, parcels, (excess) => {
      assertLeading();
      return mail.sendDigest({ ...excess, clusterName: settings.clusterName, dashboardUrl: settings.dashboardUrl });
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
      const { channel, isSample } = notification;
      if (channel && !isSample && outbox.find((entry) => entry.channel === channel) !== notification) continue;
      const { queue, slowLine } = this.laneOf(channel);
      const label = labelOf(key, notification);
      if (!queue.has(label) && !slowLine.has(label)) queue.add(label);
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const { logs } of this.lanes.values()) logs.stop();
    this.logReader.stop();
    await Promise.all([...this.lanes.values(), this.digests].map(async (lane) => lane?.queue.stop()));
  }

  private laneOf(channel: string | undefined): Lane {
    const lane: Lane = this.lanes.get(channel) ?? {
      queue: this.startQueue((label) => this.deliver(lane, label)),
      logs: new LogQueue(this.logReader, (label) => lane.queue.add(label)),
      outage: new Outage(),
      underWay: new Set(),
      slowLine: new SlowLine(
        (label) => this.parts.parcels.find(label) !== undefined,
        (label) => lane.queue.add(label),
      ),
    };
    this.lanes.set(channel, lane);
    return lane;
  }

  private startQueue(work: (key: string) => Promise<number | undefined>): WorkQueue {
    const queue = new WorkQueue({
      concurrency: 4,
      retry: RETRY,
      work,
      onError: (parcel, error) => this.warnOfRetry(parcel, messageOf(error)),
    });
    queue.start();
    return queue;
  }

  private warnOfRetry(parcel: string, error: string | undefined): void {
    this.parts.log.warn({ parcel, error }, "Delivery will be tried again");
  }

  /** Resolves to the milliseconds after which to try again. A parcel that needs its log comes back with it. */
  private async deliver(lane: Lane, label: string): Promise<number | undefined> {
    const { parcels } = this.parts;
    const fetched = lane.logs.take(label);
    const parcel = parcels.find(label);
    if (!parcel || this.holdForDigest(parcel)) return void this.failures.delete(label);
    if (lane.slowLine.has(label)) return undefined;

    // A full outbox folds the entry that is on its way into a newer one, which must not overtake it.
    const { uid } = parcel.scheduledJob.metadata;
    const isOrdered = parcel.notification.channel !== undefined && !parcel.notification.isSample;
    if (isOrdered && lane.underWay.has(uid)) return RETRY.firstMs;
    if (isOrdered) lane.underWay.add(uid);
    const delivery = await this.send(lane, parcel, fetched).finally(() => isOrdered && lane.underWay.delete(uid));
    if (!delivery) return undefined;
    parcels.record(parcel, delivery);
    if (!parcels.find(label)) {
      lane.slowLine.noteDelivered(label);
      return void this.failures.delete(label);
    }

    this.warnOfRetry(label, delivery.error);
    if (delivery.needsMending) {
      lane.slowLine.join(label);
      return void this.failures.delete(label);
    }
    const failures = (this.failures.get(label) ?? 0) + 1;
    this.failures.set(label, failures);
    return Math.max(delayAfter(failures, RETRY), delivery.retryAfterMs ?? 0);
  }

  private holdForDigest(parcel: Parcel): boolean {
    if (parcel.notification.channel !== undefined || !this.digests?.sender.holds(parcel, Date.now())) return false;
    const { namespace } = parcel.scheduledJob.metadata;
    if (!this.digests.queue.has(namespace)) this.digests.queue.add(namespace);
    return true;
  }

  /** Resolves to `undefined` if it has asked for the log instead. */
  private async send(lane: Lane, parcel: Parcel, fetched?: Pick<Report, "log">): Promise<Delivery | undefined> {
    const { scheduledJob, notification } = parcel;
    const { channel, to } = notification;
    const sender = channel === undefined ? this.parts.mail : this.parts.channels.get(channel);
    if (!sender) return { delivered: [], refused: to, error: "The chart no longer defines that channel." };
    const standIn = lane.outage.answerFor(notification);
    if (standIn) return standIn;

    const withoutLog = !this.parts.settings.includeLogs || scheduledJob.spec.alerts?.includeLog === false;
    const attempt =
      withoutLog || fetched ? undefined : tellingAttemptOf(this.parts.caches, scheduledJob, notification.run.jobName);
    if (attempt) return void lane.logs.request(parcel.label, attempt);

    this.parts.assertLeading();
    const { namespace, name } = scheduledJob.metadata;
    const delivery = await sender.send({
      job: { namespace, name },
      isObserved: isObserved(scheduledJob),
      notification,
      timeZone: timeZoneOf(scheduledJob),
      runbook: scheduledJob.spec.alerts?.runbook,
      clusterName: this.parts.settings.clusterName,
      dashboardUrl: this.parts.settings.dashboardUrl,
      prospects: prospectsOf(this.parts.caches, parcel, Date.now()),
      ...(withoutLog ? { withoutLog } : fetched),
    });
    lane.outage.note(delivery);
    return delivery;
  }
}

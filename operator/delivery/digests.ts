import { distinct } from "../../core/policy/recipients.js";
import { formatTime, SECOND } from "../../core/time.js";
import type { Delivery } from "../../notify/delivery.js";
import type { Excess } from "../../notify/message.js";
import type { MailRateLimit } from "../settings.js";
import { MailRate } from "./mail-rate.js";
import type { Parcel, Parcels } from "./parcels.js";

/** A tenant could otherwise get a mail for each job, by giving each its own address. The rest wait another period. */
const DIGESTS_PER_PERIOD = 10;

/** The parcels that some readers, in lower case, are all owed. */
interface Digest {
  readers: string[];
  labels: string[];
}

/** Holds back a namespace's mail beyond its rate, and sends it as a digest when the period ends. */
export class Digests {
  private readonly rate: MailRate;
  private readonly rounds = new Map<string, { nextAt: number; digests: Digest[] }>();

  constructor(
    private readonly limit: MailRateLimit,
    private readonly parcels: Parcels,
    private readonly sendDigest: (excess: Excess) => Promise<Delivery>,
  ) {
    this.rate = new MailRate(limit, (label) => parcels.find(label) !== undefined);
  }

  /** Whether the parcel is to wait for a digest. It stays in its outbox, so a restart loses nothing. A sample is dropped. */
  holds(parcel: Parcel, now: number): boolean {
    const { namespace } = parcel.scheduledJob.metadata;
    const decision = this.rate.decide(namespace, parcel.label, now);
    if (decision === "hold" && parcel.notification.isSample) {
      const error = `Not sent: the namespace is over its mail rate until ${formatTime(this.rate.periodEnd(namespace))}.`;
      this.parcels.record(parcel, { delivered: [], refused: [], error });
    } else if (decision === "hold") {
      const round = this.rounds.get(namespace) ?? { nextAt: this.rate.periodEnd(namespace), digests: [] };
      this.rounds.set(namespace, round);
      const error = `The namespace is over its mail rate. The next digests go out at ${formatTime(round.nextAt)}.`;
      this.parcels.record(parcel, { delivered: [], refused: [], error, isHeld: true });
    }
    return decision !== "send";
  }

  /** Resolves to the milliseconds after which to call again, and rejects if someone is still owed a digest. */
  async send(namespace: string, now: number): Promise<number | undefined> {
    const round = this.rounds.get(namespace);
    if (!round) return undefined;
    // Fixed for the period, so that one reader's retries bring the others nothing early.
    if (now >= round.nextAt) {
      round.digests = byReadership(this.found(this.rate.held(namespace))).slice(0, DIGESTS_PER_PERIOD);
      round.nextAt = now + this.limit.seconds * SECOND;
    }
    let error: string | undefined;
    for (const digest of round.digests) {
      const delivery = await this.deliver(namespace, digest);
      if (this.owedOf(digest).length > 0) error = delivery?.error ?? "The digest did not reach everyone";
      if (delivery?.outage) break;
    }
    if (error) throw new Error(error);
    if (this.rate.held(namespace).length > 0) return round.nextAt - now;
    this.rounds.delete(namespace);
    return undefined;
  }

  private async deliver(namespace: string, digest: Digest): Promise<Delivery | undefined> {
    const owed = this.owedOf(digest);
    if (owed.length === 0) return undefined;
    const delivery = await this.sendDigest({
      namespace,
      to: distinct(owed.flatMap((parcel) => among(digest.readers, parcel))),
      notifications: owed.map(({ scheduledJob: { metadata, spec }, notification }) => ({
        name: metadata.name,
        runbook: spec.alerts?.runbook,
        notification,
      })),
    });
    for (const parcel of owed) {
      const [delivered, refused] = [among(delivery.delivered, parcel), among(delivery.refused, parcel)];
      this.parcels.record(parcel, { delivered, refused, error: delivery.error });
    }
    return delivery;
  }

  private owedOf({ readers, labels }: Digest): Parcel[] {
    return this.found(labels).filter((parcel) => among(readers, parcel).length > 0);
  }

  private found(labels: string[]): Parcel[] {
    return labels.flatMap((label) => this.parcels.find(label) ?? []);
  }
}

/** Those of a parcel's recipients who are among these addresses, as the parcel spells them. */
function among(addresses: string[], { notification }: Parcel): string[] {
  return notification.to.filter((to) => addresses.some((address) => address.toLowerCase() === to.toLowerCase()));
}

/** Each reader gets one mail, with only what was addressed to them. Those who are owed the same share it. */
function byReadership(held: Parcel[]): Digest[] {
  const owed = new Map<string, string[]>();
  for (const { label, notification } of held) {
    for (const reader of notification.to.map((address) => address.toLowerCase())) {
      const labels = owed.get(reader) ?? [];
      labels.push(label);
      owed.set(reader, labels);
    }
  }
  const digests = new Map<string, Digest>();
  for (const [reader, labels] of owed) {
    digests.set(labels.join(), { readers: [...(digests.get(labels.join())?.readers ?? []), reader], labels });
  }
  return [...digests.values()];
}

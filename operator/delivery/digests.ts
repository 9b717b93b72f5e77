import { formatTime } from "../../core/time.js";
import type { Delivery } from "../../notify/delivery.js";
import type { Excess } from "../../notify/message.js";
import { MailRate, type MailRateLimit } from "./mail-rate.js";
import type { Parcel, Parcels } from "./parcels.js";

/** Holds back a namespace's mail beyond its rate, and sends it as one digest when the period ends. */
export class Digests {
  private readonly rate: MailRate;
  private readonly dueAt = new Map<string, number>();

  constructor(
    limit: MailRateLimit,
    private readonly parcels: Parcels,
    private readonly sendDigest: (excess: Excess) => Promise<Delivery>,
  ) {
    this.rate = new MailRate(limit, (label) => parcels.find(label) !== undefined);
  }

  /** Whether the parcel is to wait for a digest. It stays in its outbox, so a restart loses nothing. */
  holds(parcel: Parcel): boolean {
    const { namespace } = parcel.scheduledJob.metadata;
    const decision = this.rate.decide(namespace, parcel.label, Date.now());
    if (decision === "hold") {
      const dueAt = this.dueAt.get(namespace) ?? this.rate.periodEnd(namespace);
      this.dueAt.set(namespace, dueAt);
      const error = `The namespace is over its mail rate. This goes out in a digest at ${formatTime(dueAt)}.`;
      this.parcels.record(parcel, { delivered: [], refused: [], error });
    }
    return decision !== "send";
  }

  /** Resolves to the milliseconds after which to call again, and rejects if someone is still owed the digest. */
  async send(namespace: string): Promise<number | undefined> {
    const wait = (this.dueAt.get(namespace) ?? Infinity) - Date.now();
    if (wait > 0) return wait < Infinity ? wait : undefined;

    const held = this.rate.held(namespace).flatMap((label) => this.parcels.find(label) ?? []);
    let error: string | undefined;
    for (const { to, parcels } of byReadership(held)) {
      const notifications = parcels.map(({ scheduledJob, notification }) => ({
        name: scheduledJob.metadata.name,
        notification,
      }));
      const delivery = await this.sendDigest({ namespace, to, notifications });
      for (const parcel of parcels) this.parcels.record(parcel, delivery);
      error ??= delivery.error;
      if (delivery.outage) break;
    }
    if (held.some(({ label }) => this.parcels.find(label))) throw new Error(error);
    if (this.rate.held(namespace).length === 0) return void this.dueAt.delete(namespace);
    this.dueAt.set(namespace, this.rate.periodEnd(namespace));
    return 0;
  }
}

/** Each recipient gets one mail, with only what was addressed to them. Those who are owed the same share it. */
function byReadership(held: Parcel[]): { to: string[]; parcels: Parcel[] }[] {
  const owed = new Map<string, Parcel[]>();
  for (const parcel of held) {
    for (const address of parcel.notification.to)
      owed
        .set(address, owed.get(address) ?? [])
        .get(address)
        ?.push(parcel);
  }
  const groups = new Map<string, { to: string[]; parcels: Parcel[] }>();
  for (const [address, parcels] of owed) {
    const content = parcels.map(({ label }) => label).join();
    groups.set(content, { to: [...(groups.get(content)?.to ?? []), address], parcels });
  }
  return [...groups.values()];
}

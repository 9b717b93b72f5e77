import { SECOND } from "../../core/time.js";
import type { MailRateLimit } from "../settings.js";

interface Account {
  periodEnd: number;
  sent: number;
  /** The parcels that have been counted, so that trying one again costs nothing. */
  counted: Set<string>;
  held: Set<string>;
}

/** Lets each namespace send so many mails in a period, which begins with the first, and notes the rest for a digest. */
export class MailRate {
  private readonly accounts = new Map<string, Account>();

  /** @param isOwed Whether the parcel with a label still has to be sent. */
  constructor(
    private readonly limit: MailRateLimit,
    private readonly isOwed: (label: string) => boolean,
  ) {}

  /** A parcel gets the same answer each time that it asks. */
  decide(namespace: string, label: string, now: number): "send" | "hold" | "held" {
    const account = this.accounts.get(namespace) ?? { periodEnd: 0, sent: 0, counted: new Set(), held: new Set() };
    this.accounts.set(namespace, account);
    if (account.counted.has(label)) return "send";
    if (account.held.has(label)) return "held";
    if (now >= account.periodEnd) {
      const counted = new Set([...account.counted].filter(this.isOwed));
      const held = new Set([...account.held].filter(this.isOwed));
      Object.assign(account, { periodEnd: now + this.limit.seconds * SECOND, sent: 0, counted, held });
    }
    const isWithinRate = account.sent++ < this.limit.mails;
    (isWithinRate ? account.counted : account.held).add(label);
    return isWithinRate ? "send" : "hold";
  }

  periodEnd(namespace: string): number {
    return this.accounts.get(namespace)?.periodEnd ?? 0;
  }

  /** The labels of the parcels that wait for the digest. */
  held(namespace: string): string[] {
    const held = this.accounts.get(namespace)?.held ?? new Set();
    for (const label of held) if (!this.isOwed(label)) held.delete(label);
    return [...held];
  }
}

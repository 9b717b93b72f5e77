// The notifications that are owed.
import { firstTimeOf } from "../resource/runs.js";
import type { Notification } from "../resource/status.js";
import { shortHash } from "../text.js";
import { mayMail } from "./recipients.js";

/** What has become of a notification so far. */
export interface Reached {
  delivered: string[];
  /** Refused for good. */
  refused: string[];
}

/** Beyond this many notifications waiting for one destination, further runs fold into a digest. */
export const OUTBOX_LIMIT = 50;

export function owe(outbox: Notification[], notification: Notification): Notification[] {
  const sameRecipients = ({ to }: Notification): boolean => to.join() === notification.to.join();
  const waiting = outbox.filter(({ channel }) => channel === notification.channel);
  const newest = waiting.length >= OUTBOX_LIMIT ? waiting.findLast(sameRecipients) : undefined;
  return newest ? outbox.with(outbox.indexOf(newest), fold(newest, notification)) : [...outbox, notification];
}

export function fold(older: Notification, newer: Notification): Notification {
  const since = older.digest?.since ?? firstTimeOf(older.run);
  const verdicts = tally(tally({}, older), newer);
  return {
    ...newer,
    // A new id, so that a receipt for the older one does not settle the runs that it did not tell of.
    id: shortHash([older.id, newer.id], 32),
    digest: { since, verdicts },
  };
}

/** Adds the runs that a notification stands for to a count by verdict. */
export function tally(counts: Record<string, number>, { run, digest, notice }: Notification): Record<string, number> {
  // A warning is no further run, even where it shows one.
  const own = notice && notice !== "Recovered" ? { [notice]: 1 } : { [run.verdict ?? "Unknown"]: run.count ?? 1 };
  const added = Object.entries(digest?.verdicts ?? own);
  return {
    ...counts,
    ...Object.fromEntries(added.map(([verdict, count]) => [verdict, (counts[verdict] ?? 0) + count])),
  };
}

/** What two attempts have come to, together. */
export function reachedBy(earlier: Reached | undefined, { delivered, refused }: Reached): Reached {
  return {
    delivered: [...(earlier?.delivered ?? []), ...delivered],
    refused: [...(earlier?.refused ?? []), ...refused],
  };
}

/** The recipients who have neither got a notification nor refused it for good. */
export function stillOwed({ to }: Notification, receipt: Reached | undefined): string[] {
  return receipt ? to.filter((address) => ![...receipt.delivered, ...receipt.refused].includes(address)) : to;
}

/** Leaves in the outbox what is still owed, and may still be sent. */
export function withoutDelivered(
  outbox: Notification[],
  receipts: ReadonlyMap<string, Reached>,
  allowedDomains?: string[],
): Notification[] {
  const recipients = (notification: Notification): string[] =>
    stillOwed(notification, receipts.get(notification.id)).filter(
      (to) => notification.channel !== undefined || mayMail(to, allowedDomains),
    );
  const owed = outbox
    .map((notification) => ({ ...notification, to: recipients(notification) }))
    .filter(({ to }) => to.length > 0);
  // With the other recipients gone, more entries may now be for the same ones, and fold into a digest.
  return owed.reduce(owe, []);
}

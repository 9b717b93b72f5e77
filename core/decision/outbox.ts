import type { Spec } from "../resource/spec.js";
import type { Notification, Run } from "../resource/status.js";
import { shortHash } from "../text.js";
import type { Receipt } from "./observation.js";

/** Beyond this many waiting notifications, further runs fold into a digest. */
export const OUTBOX_LIMIT = 50;

/** Who is told of a run, each address once. */
export function recipientsOf(
  { email = [], emailOnFailure = [] }: Pick<Spec, "email" | "emailOnFailure">,
  run: Run,
): string[] {
  if (run.verdict === "Skipped") return [];
  const addresses = run.verdict === "Succeeded" ? email : [...email, ...emailOnFailure];
  return [...new Map(addresses.map((address) => [address.toLowerCase(), address])).values()];
}

export function owe(outbox: Notification[], notification: Notification): Notification[] {
  const sameRecipients = ({ to }: Notification): boolean => to.join() === notification.to.join();
  const newest = outbox.length >= OUTBOX_LIMIT ? outbox.findLast(sameRecipients) : undefined;
  return newest ? outbox.with(outbox.indexOf(newest), fold(newest, notification)) : [...outbox, notification];
}

function fold(older: Notification, newer: Notification): Notification {
  const { since, verdicts } = older.digest ?? { since: older.run.scheduledTime, verdicts: { [older.run.verdict]: 1 } };
  const { verdict } = newer.run;
  return {
    ...newer,
    // A new id, so that a receipt for the older one does not settle the runs that it did not tell of.
    id: shortHash([older.id, newer.id], 32),
    digest: { since, verdicts: { ...verdicts, [verdict]: (verdicts[verdict] ?? 0) + 1 } },
  };
}

/** The recipients who have neither got a notification nor refused it for good. */
export function stillOwed({ to }: Notification, receipt: Receipt | undefined): string[] {
  return receipt ? to.filter((address) => ![...receipt.delivered, ...receipt.refused].includes(address)) : to;
}

export function settle(outbox: Notification[], receipts: ReadonlyMap<string, Receipt>): Notification[] {
  return outbox
    .map((notification) => ({ ...notification, to: stillOwed(notification, receipts.get(notification.id)) }))
    .filter(({ to }) => to.length > 0);
}

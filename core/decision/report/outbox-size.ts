// A status that passed etcd's limit could take no further verdict, so the outbox is kept within a number of bytes.
import { storedSize } from "../../json.js";
import { addressesFor, type Recipients } from "../../policy/recipients.js";
import type { Notification } from "../../resource/status.js";
import { shortHash, truncate } from "../../text.js";
import type { Announcement } from "../plan.js";
import { fold } from "../../policy/outbox.js";

export const OUTBOX_BYTES = 192 * 1024;
/** With this, an entry for each of the most recipients that a spec can have is sure to fit. */
const SHORTEST_MESSAGE = 100;

/** Gives up detail before it gives up a recipient, and never one that the job still has. */
export function fitOutbox(
  outbox: Notification[],
  recipients: Recipients,
): { outbox: Notification[]; events: Announcement[] } {
  const fits = (entries: Notification[]): boolean => entries.length === 0 || storedSize(entries) <= OUTBOX_BYTES;
  if (fits(outbox)) return { outbox, events: [] };
  const digests = foldAlike(outbox);
  if (fits(digests)) return { outbox: digests, events: [] };
  const personal = foldAlike(outbox.flatMap(forEachRecipient));
  if (fits(personal)) return { outbox: personal, events: [] };

  const current = [...addressesFor(recipients, true), ...recipients.channels];
  const isCurrent = ({ to }: Notification): boolean => to.some((recipient) => current.includes(recipient));
  const lost = personal.filter((entry) => !isCurrent(entry)).flatMap(({ to }) => to);
  const message = truncate(`The outbox is full. Dropped what was owed to former recipients: ${lost.join(", ")}`);
  return { outbox: personal.filter(isCurrent), events: [{ type: "Warning", reason: "NotificationsDropped", message }] };
}

/** One digest for each set of recipients. */
function foldAlike(outbox: Notification[]): Notification[] {
  const digests = new Map<string, Notification>();
  for (const entry of outbox) {
    const key = [entry.channel, ...entry.to].join();
    const older = digests.get(key);
    digests.set(key, older ? fold(older, entry) : entry);
  }
  return [...digests.values()];
}

function forEachRecipient(entry: Notification): Notification[] {
  const run = { ...entry.run, message: entry.run.message && truncate(entry.run.message, SHORTEST_MESSAGE) };
  if (entry.to.length === 1) return [{ ...entry, run }];
  return entry.to.map((recipient) => ({ ...entry, id: shortHash([entry.id, recipient], 32), to: [recipient], run }));
}

import type { Excess, Report } from "./message.js";

/** What became of one attempt to deliver. A recipient in neither list is owed another attempt. */
export interface Delivery {
  delivered: string[];
  /** Refused for good: trying again would not help. */
  refused: string[];
  /** Why not everyone has it. One short line, without credentials, so it can go into a status or a log. */
  error?: string;
  /** The server takes nothing at all just now, so other messages need not try. */
  outage?: boolean;
  /** The server has turned it down for something that an administrator has to mend. */
  needsMending?: boolean;
  /** How long the server has asked us to wait. In an outage, that holds for other messages too. */
  retryAfterMs?: number;
  /** What the server said for each recipient, in the manner of `error`. */
  answers?: ReadonlyMap<string, string>;
}

/** A way to reach people. It makes one attempt: retrying is up to the caller, who keeps the record. */
export interface Sender {
  /** It never rejects. */
  send(report: Report): Promise<Delivery>;
}

export interface MailSender extends Sender {
  sendDigest(excess: Excess): Promise<Delivery>;
}

/** Stands in for a destination that is not set up. What it is given stays owed. */
export function unavailable(error: string): MailSender {
  const send = (): Promise<Delivery> => Promise.resolve({ delivered: [], refused: [], outage: true, error });
  return { send, sendDigest: send };
}

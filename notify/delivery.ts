/** What became of one attempt to deliver. A recipient in neither list is owed another attempt. */
export interface Delivery {
  delivered: string[];
  /** Refused for good: trying again would not help. */
  refused: string[];
  /** Why not everyone has it. One short line, without credentials, so it can go into a status or a log. */
  error?: string;
  /** The server takes nothing at all just now, so other messages need not try. */
  outage?: boolean;
}

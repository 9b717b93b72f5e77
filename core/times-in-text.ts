// A status words its messages with times in UTC. People are shown them in the job's zone.
import type { Zone } from "./calendar/zone.js";
import type { Run } from "./resource/status.js";

type Showing = Pick<Zone, "show">;

export function withTimesIn(zone: Showing, text: string | undefined): string | undefined {
  return text?.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, (time) => (Date.parse(time) ? zone.show(time) : time));
}

/** The message of a failed run may quote the job's own error, which stays as it is. */
export function withMessageIn<T extends Partial<Pick<Run, "verdict" | "reason" | "message">>>(
  zone: Showing,
  run: T,
): T {
  return run.verdict === "Failed" && run.reason !== "Replaced"
    ? run
    : { ...run, message: withTimesIn(zone, run.message) };
}

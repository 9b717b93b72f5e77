// Promise 6: a CronJob that cronward does not manage is never changed. Nor are its Jobs.
import { timeOfDay } from "../time.js";
import type { Facts, Violation } from "./facts.js";

export function* handsOff({ journal, foreignUids }: Facts): Generator<Violation> {
  for (const { actor, action, object, time } of journal.all("change")) {
    if (actor !== "operator" || !foreignUids.has(object.metadata.uid)) continue;
    yield {
      kind: "6: something foreign was changed",
      detail: `${action} ${object.metadata.name} at ${timeOfDay(time)}`,
    };
  }
}

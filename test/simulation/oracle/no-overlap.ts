// Promise 3: two runs with one lock key never overlap.
import { SECOND, timeOfDay } from "../time.js";
import type { Container, Facts, Violation } from "./facts.js";
import { bypassedTheGate, followsDeletedJob } from "./limits.js";

/** The controller makes a Job from the CronJob as it read it, up to this long before. Only the gate renews its key. */
const CONTROLLER_PAUSE_MS = 3 * SECOND;

export function* noOverlap({ containers }: Facts): Generator<Violation> {
  for (const [index, later] of containers.entries()) {
    for (const earlier of containers.slice(0, index).filter(({ to }) => to > later.from)) {
      if (keyOf(later) === undefined || keyOf(later) !== keyOf(earlier)) continue;
      if (bypassedTheGate(earlier.kubeJob) || bypassedTheGate(later.kubeJob) || followsDeletedJob(earlier, later))
        continue;
      yield {
        kind: `3: ${later.kubeJob.wasGated ? "a gated" : "an ungated"} run overlapped another`,
        detail: `${later.kubeJob.name} started at ${timeOfDay(later.from)}, beside ${earlier.kubeJob.name}`,
      };
    }
  }
}

/** A run that began while its key was being edited may have either, so nothing is asked of it. */
function keyOf({ kubeJob: { job, createdAt, containers, wasGated } }: Container): string | undefined {
  const keys = job.keysDuring(wasGated ? createdAt : createdAt - CONTROLLER_PAUSE_MS, containers[0].from);
  return keys.length === 1 ? keys[0] : undefined;
}

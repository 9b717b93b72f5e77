// In the end, as many finished Jobs are left as `keep` says. The verdict log holds the history to its length.
import type { Json } from "../journal.js";
import { hasCondition } from "../world/objects.js";
import type { Facts, Violation } from "./facts.js";

export function* keepsItsJobs(facts: Facts): Generator<Violation> {
  const changes = facts.journal.all("change").filter(({ resource }) => resource === "jobs");
  const last = [...new Map(changes.map((change) => [change.object.metadata.uid, change])).values()];
  for (const job of facts.jobs.values()) {
    const own = last.filter(({ object }) => facts.jobOf(object) === job);
    const wasCleared = job.kubeJobs.some(({ deletedByUserAt }) => deletedByUserAt < Infinity);
    for (const [type, field] of Object.entries({ Complete: "successes", Failed: "failures" })) {
      const limitOf = ({ keep }: Json) => keep?.[field] ?? 3;
      const finished = own.filter(({ object }) => hasCondition(object, type));
      const left = finished.filter(({ isGone }) => !isGone).length;
      const least = wasCleared ? 0 : Math.min(finished.length, ...job.specsDuring(0, facts.journal.now).map(limitOf));
      if (left < least || left > limitOf(job.specsDuring(facts.journal.now).at(-1)))
        yield { kind: "rest: keep is not kept", detail: `${job.name} has ${left} of ${finished.length} ${field}` };
    }
  }
}

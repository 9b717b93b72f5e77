// Jobs that share a lock and are due together, so that all but one of them are skipped.
import { runFinder } from "./coming-runs.js";
import { lockIdOf } from "./cronjob/labels.js";
import { isObserved } from "./observing.js";
import { parentsOf } from "./policy/chain/shape.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";
import type { Spec } from "./resource/spec.js";

const OCCURRENCES_COMPARED = 50;

/** Each job without catch-up that meets another with its lock at every one of its coming occurrences. */
export function findCollisions(jobs: ScheduledJob[], now: number): { job: ScheduledJob; rival: ScheduledJob }[] {
  const sharing = new Map<string, ScheduledJob[]>();
  const managed = jobs.filter((job) => !isObserved(job));
  for (const job of managed.filter(({ spec, status }) => spec.lock && !spec.suspend && status?.state !== "NotReady")) {
    const lock = `${job.metadata.namespace}/${lockIdOf(job.metadata.name, job.spec)}`;
    sharing.set(lock, [...(sharing.get(lock) ?? []), job]);
  }
  return [...sharing.values()].flatMap((group) =>
    group.flatMap((job) => {
      const rival = job.spec.catchUp === "None" && group.find((other) => other !== job && alwaysMeets(job, other, now));
      return rival ? { job, rival } : [];
    }),
  );
}

function alwaysMeets(job: ScheduledJob, other: ScheduledJob, now: number): boolean {
  if (job.spec.after) return areDueTogether(job.spec, other.spec);
  const [nextOwn, nextOfOther] = [runFinder(job, now), runFinder(other, now)];
  let after = now;
  for (let met = 0; met < OCCURRENCES_COMPARED; met++) {
    const time = nextOwn(after);
    if (time === undefined) return met > 0;
    if (nextOfOther(time - 1) !== time) return false;
    after = time;
  }
  return true;
}

/** Two steps of a chain. */
function areDueTogether(a: Spec, b: Spec): boolean {
  const hasSameParents = parentsOf(a).sort().join() === parentsOf(b).sort().join();
  return hasSameParents && (a.runIf === "Failed") === (b.runIf === "Failed");
}

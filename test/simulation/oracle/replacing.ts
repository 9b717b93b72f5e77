// `whenLocked: Replace` stops the job's own older run, and no other. That its pods have stopped before the new run
// starts is promise 3, and that it ends in good order is checked with the stops.
import { IN_FLIGHT_MS, type Facts, type Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { bypassedTheGate } from "./limits.js";
import { isScheduled, type Verdict } from "./verdict-log.js";
import { isSurelyInherited, turnOf } from "./waves.js";
import { REACTION_MS } from "./weather.js";

const replaces = ({ whenLocked }) => whenLocked === "Replace";

export function* replacingHolds(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    for (const [name, time] of job.replacedAt) {
      const { scheduledTime } = job.shownRuns.get(name);
      const { active, runs } = job.statusesAround(time)[1];
      const hasSuccessor = [...active, ...runs].some((run) => isScheduled(run) && run.scheduledTime > scheduledTime);
      if (!hasSuccessor || !job.specsDuring(time - IN_FLIGHT_MS, time).some(replaces))
        yield { kind: "replace: a run was replaced without a cause", detail: name };
    }
    for (const verdict of job.verdicts.given.filter(({ run }) => run.reason === "LockHeld")) {
      if (couldHaveReplaced(verdict, job, facts))
        yield {
          kind: "replace: an occurrence was skipped instead",
          detail: `${job.name} at ${verdict.run.scheduledTime}`,
        };
    }
  }
}

/** Whether all was calm, and only the job's own older runs were in the way. A manual run that also waits goes first. */
function couldHaveReplaced({ run, time }: Verdict, job: JobRecord, facts: Facts): boolean {
  const due = Date.parse(run.scheduledTime);
  const turn = isSurelyInherited(run, job) ? turnOf(run, job) : due;
  const keys = job.keysDuring(due, time);
  const isOwnAndOlder = ({ job: owner, name, releasedAt }) =>
    owner === job && releasedAt < turn && Date.parse(job.shownRuns.get(name)?.scheduledTime) < due;
  const others = [...facts.kubeJobs.values()].filter(
    (other) =>
      (other.job === job && isScheduled(job.shownRuns.get(other.name) ?? {}) ? other.releasedAt : other.createdAt) <=
        time &&
      Math.max(other.endedAt, ...other.containers.map(({ to }) => to)) >= turn - REACTION_MS &&
      (other.job === job || other.job.keysDuring(other.createdAt, time).some((key) => keys.includes(key))),
  );
  return (
    job.specsDuring(due - IN_FLIGHT_MS, time).every(replaces) &&
    facts.wasCalm(due, time) &&
    others.every((other) => isOwnAndOlder(other) && !bypassedTheGate(other))
  );
}

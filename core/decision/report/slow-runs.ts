// Warns once of each run that goes on for longer than it should.
import { startOfWork } from "../../cronjob/containers.js";
import { endedAt, podsOf } from "../../cronjob/jobs.js";
import { slownessOf } from "../../policy/slow.js";
import type { Warning } from "../../policy/warnings.js";
import type { OpenRun, Run } from "../../resource/status.js";
import { formatTime } from "../../time.js";
import { isEarlierJob } from "../observing/earlier.js";
import type { Lookup } from "../plan.js";
import { isAboutToEnd } from "../runs/attempts.js";
import type { Situation } from "../situation.js";

type Input = Pick<Situation, "spec" | "observedSince" | "jobs" | "pods" | "lookedUp" | "now">;

export interface SlowRuns {
  /** The same runs. Those that are warned of are marked, so that it happens once. */
  active: OpenRun[];
  warnings: Warning[];
  lookups: Lookup[];
  wakeTimes: number[];
}

/** The time counts from when a container began, as it does for the successes that the run is compared with. */
export function watchForSlowRuns(input: Input, active: OpenRun[], history: Run[] = []): SlowRuns {
  const { spec, observedSince, jobs, pods, lookedUp, now } = input;
  const warnings: Warning[] = [];
  const lookups: Lookup[] = [];
  const wakeTimes: number[] = [];
  const slowness = active.length > 0 ? slownessOf(spec, history) : undefined;
  if (!slowness) return { active, warnings, lookups, wakeTimes };

  const watched = active.map((run) => {
    if (run.isSlow || run.stopping) return run;
    const job = jobs.find(({ metadata }) => metadata.uid === run.jobUid);
    if (!job) return run;
    const attempts = podsOf(job, pods);
    if (endedAt(job) < Infinity || isAboutToEnd(job, attempts) || isEarlierJob(job, { observedSince })) return run;
    const start = Math.min(...attempts.map((pod) => startOfWork(job, pod)));
    wakeTimes.push(start + slowness.after);
    if (now < start + slowness.after) return run;
    // It may only seem to go on, because our cache lags.
    if (!lookedUp.podsOf.has(job.metadata.uid)) lookups.push({ kind: "pods", job });
    if (lookedUp.vanishedPods.has(attempts.at(-1)?.metadata.uid ?? "")) return run;
    const { scheduledTime, trigger, jobName, by } = run;
    const slow = { scheduledTime, trigger, jobName, by, startTime: formatTime(start), message: slowness.message };
    warnings.push({ run: slow, notice: "Slow" });
    return { ...run, isSlow: true };
  });
  return { active: watched, warnings, lookups, wakeTimes };
}

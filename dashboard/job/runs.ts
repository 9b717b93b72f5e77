import { owedVerdicts } from "../../core/archive/merge.js";
import { describeHoldUp, type OpenRunView } from "../../core/open-run-view.js";
import { mayHaveHadOwnPayload } from "../../core/policy/rerun.js";
import { durationOf } from "../../core/resource/runs.js";
import { runSchema } from "../../core/resource/run.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Run } from "../../core/resource/status.js";
import { markOf } from "../summary.js";
import type { EndedRun, GoingRun } from "./views.js";

export function goingRunOf(run: OpenRunView): GoingRun {
  return { ...run, holdUp: describeHoldUp(run) };
}

/** @param runs Of one job. What an archived row has beside a run's fields is dropped. */
export function endedRunsOf(runs: Run[]): EndedRun[] {
  const successes = new Set(
    runs.flatMap(({ verdict, scheduledTime }) => (verdict === "Succeeded" ? scheduledTime : [])),
  );
  return runs.map((run) => ({
    ...(Object.fromEntries(Object.entries(run).filter(([field]) => field in runSchema.shape)) as Run),
    mark: markOf(run),
    durationMs: durationOf(run),
    hasSucceeded: successes.has(run.scheduledTime),
    isRepeatable: !mayHaveHadOwnPayload(run),
  }));
}

/** Every verdict that a status holds, those of its history first. One may come twice. */
export function verdictsIn(job: ScheduledJob): Run[] {
  const { runs = [], lastFailure } = job.status ?? {};
  return [...runs, ...owedVerdicts(job).reverse(), ...(lastFailure ? [lastFailure] : [])];
}

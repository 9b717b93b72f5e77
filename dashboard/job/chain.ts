// A job's chain at one occurrence, as the statuses tell it.
import { entriesOf, linkedTo, stepsAt, timesOf, type ChainJob } from "../../core/chain-view.js";
import { openRunView } from "../../core/open-run-view.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { endedRunsOf, goingRunOf } from "./runs.js";
import type { Chain } from "./views.js";

/** The job and all that `after` joins to it. */
export function chainOf({ metadata }: ScheduledJob, neighbours: ScheduledJob[]): ScheduledJob[] {
  const links = neighbours.map((job) => ({ name: job.metadata.name, after: job.spec.after, job }));
  return linkedTo(metadata.name, links).map(({ job }) => job);
}

export function chainJobOf({ metadata: { name }, spec: { after, runIf }, status = {} }: ScheduledJob): ChainJob {
  return { name, after, runIf, active: (status.active ?? []).map((run) => openRunView(run)), runs: status.runs ?? [] };
}

/** @param at By default, the newest occurrence that any step has. */
export function chainAt(members: ChainJob[], at?: string): Chain {
  const times = timesOf(entriesOf(members));
  const scheduledTime = at ?? times.at(-1);
  return {
    scheduledTime,
    earlier: times.findLast((time) => scheduledTime && time < scheduledTime),
    later: times.find((time) => scheduledTime && time > scheduledTime),
    steps: stepsAt(members, scheduledTime).map((step) => ({
      ...step,
      open: step.open && goingRunOf(step.open),
      run: step.run && endedRunsOf([step.run])[0],
    })),
  };
}

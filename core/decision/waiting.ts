// Which of the runs that wait at the gate still get to run, and in what order.
import { catchUpRule, MISSED } from "../catch-up.js";
import type { OpenRun } from "../resource/status.js";
import { SECOND } from "../time.js";
import type { Draft } from "./draft.js";
import { firstUnaccounted } from "./eras.js";
import { lockHeld, pauseFate } from "./judge.js";
import { pauseOf } from "./switches.js";

function waiting({ active }: Draft, ...triggers: OpenRun["trigger"][]): OpenRun[] {
  return active
    .filter(({ admitted, trigger }) => !admitted && triggers.includes(trigger))
    .sort((a, b) => (a.scheduledTime < b.scheduledTime ? -1 : Number(a.scheduledTime > b.scheduledTime)));
}

export function isOverdue(draft: Draft, { scheduledTime }: OpenRun): boolean {
  return draft.reached(Date.parse(scheduledTime) + draft.spec.startingDeadlineSeconds * SECOND);
}

/** Gives their verdict to the runs that will not start. `holderFor` names the Job that keeps a run from its lock. */
export function dropRuns(draft: Draft, holderFor: (run: OpenRun) => string | undefined): void {
  const { spec } = draft;

  for (const run of waiting(draft, "Manual").filter((run) => isOverdue(draft, run))) {
    const holder = holderFor(run);
    const cause = holder
      ? `the Job ${holder} held the lock`
      : draft.cronJob
        ? "it was not admitted"
        : "the job has no CronJob";
    draft.close(run, { ...MISSED, jobName: run.jobName, message: `It waited until its deadline, as ${cause}.` });
  }

  if (spec.catchUp !== "None") trimQueue(draft);
  const pause = pauseOf(draft);
  const due = waiting(draft, "Schedule", "CatchUp");
  for (const run of due) {
    const holder = holderFor(run);
    if (holder && !pause) draft.blockedBy(holder, run.scheduledTime);
    if (spec.catchUp !== "None")
      run.trigger = holder || pause || due.length > 1 || isOverdue(draft, run) ? "CatchUp" : run.trigger;
    else if (isOverdue(draft, run)) draft.close(run, { ...MISSED, message: "The operator did not admit it in time." });
    else if (pause) draft.close(run, pauseFate(pause));
    else if (holder) draft.close(run, lockHeld(holder));
  }
}

function trimQueue(draft: Draft): void {
  const { runs, rest } = catchUpRule(draft.spec.catchUp);
  const message =
    rest.verdict === "Missed" ? `More than ${runs} occurrences were waiting.` : "A later occurrence runs in its place.";
  draft.close(waiting(draft, "Schedule", "CatchUp").slice(0, -runs), { ...rest, message });
}

/** The runs that want to start now, in the order in which they should. */
export function queueOf(draft: Draft): OpenRun[] {
  const { spec, ledger, active, now } = draft;
  // Only with every due occurrence in the queue do we know which is the oldest, and which the latest.
  const isComplete = spec.catchUp === "None" || firstUnaccounted(ledger, now) === undefined;
  const automatic = isComplete && !pauseOf(draft) ? waiting(draft, "Schedule", "CatchUp") : [];
  const isCatchingUp = active.some(({ trigger, admitted }) => trigger === "CatchUp" && admitted);
  const nextCatchUp = isCatchingUp ? undefined : automatic.find(({ trigger }) => trigger === "CatchUp");
  return [
    ...waiting(draft, "Manual"),
    ...automatic.filter((run) => run.trigger === "Schedule" || run === nextCatchUp),
    ...waiting(draft, "Backfill"),
  ];
}

// The history that a status holds, for where no archive can be read.
import { keepOf } from "../policy/keep.js";
import { firstTimeOf, isRepeat } from "../resource/runs.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import type { OpenRun, Run, Status } from "../resource/status.js";
import { describeSilence } from "../silence.js";
import { MINUTE } from "../time.js";
import { describePause, pausesIn } from "../toggle.js";
import { includes, owedActions, owedVerdicts } from "./merge.js";
import { jobOfRows, rangeOfAction, type ActionRow, type GapRow, type VerdictRow } from "./rows.js";

type Trace = Pick<ActionRow, "time" | "action" | "by" | "message">;

export function heldVerdicts(job: ScheduledJob): VerdictRow[] {
  const { runs = [], lastFailure } = job.status ?? {};
  const rowOf = (run: Run): VerdictRow => ({ ...jobOfRows(job), ...run });
  // What is owed says more of a run, but the history may have folded several such entries into one.
  const recent = union(owedVerdicts(job).reverse(), runs.map(rowOf));
  return lastFailure ? union(recent, [rowOf(lastFailure)]) : recent;
}

/** Each occurrence once. Of two rows that stand for the same ones, the first list's is kept. */
function union(known: VerdictRow[], more: VerdictRow[]): VerdictRow[] {
  const fresh = more.filter((row) => !known.some((other) => includes(other, row)));
  return [...known.filter((other) => !fresh.some((row) => includes(row, other))), ...fresh];
}

/** The time that a full history no longer reaches. */
export function forgottenTimeOf(job: ScheduledJob): Pick<GapRow, "from" | "to"> | undefined {
  const { runs = [] } = job.status ?? {};
  if (runs.length < keepOf(job.spec).verdicts) return undefined;
  // A backfill of last year says nothing of the time since.
  const oldest = runs.findLast((run) => !isRepeat(run));
  const to = oldest ? firstTimeOf(oldest) : runs.at(-1)?.endTime;
  const from = job.metadata.creationTimestamp;
  return to && from < to ? { from, to } : undefined;
}

export function forgottenBy(job: ScheduledJob): GapRow[] {
  const time = forgottenTimeOf(job);
  return time ? [{ ...jobOfRows(job), cause: "NotKept", ...time }] : [];
}

/** What is owed, the pauses and the silence that are in force, and what the runs tell of who asked for them. */
export function heldActions(job: ScheduledJob): ActionRow[] {
  const { status = {} } = job;
  const owed = owedActions(job).reverse();
  const traces = [...inForce(job, status), ...[...(status.active ?? []), ...(status.runs ?? [])].flatMap(tracesOf)];
  // A trace is dated by its run, which the operator may have taken up a moment later.
  const isOwed = (row: ActionRow): boolean =>
    owed.some(
      (other) =>
        other.action === row.action && other.by === row.by && rangeOfAction(other).to - MINUTE <= rangeOfAction(row).to,
    );
  return [...owed, ...traces.map((trace) => ({ ...jobOfRows(job), ...trace })).filter((row) => !isOwed(row))];
}

function inForce({ spec }: ScheduledJob, { state, disabled, silenced }: Status): Trace[] {
  const traces = pausesIn(disabled).map(({ by, ...pause }): Trace => ({
    action: "Pause",
    by,
    message: describePause(pause),
  }));
  if (spec.suspend || state === "Suspended") traces.push({ action: "Pause", message: "It is suspended." });
  if (silenced) {
    traces.push({ action: "Silence", by: silenced.by, message: describeSilence({ ...silenced, by: undefined }) });
  }
  return traces;
}

const REQUESTS: Partial<Record<Run["trigger"], Trace["action"]>> = {
  Manual: "Trigger",
  Rerun: "Rerun",
  Backfill: "Backfill",
};

function tracesOf(run: Partial<Run & OpenRun> & Pick<Run, "trigger" | "scheduledTime">): Trace[] {
  const { trigger, scheduledTime, startTime, endTime, origin, by, reason, stopping } = run;
  const subject = `${run.jobName ? `The run ${run.jobName}` : "The run"} of ${scheduledTime}`;
  const traces: Trace[] = [];
  if (reason === "Stopped") {
    traces.push({ time: endTime ?? scheduledTime, action: "Stop", by, message: `${subject} was stopped.` });
  } else if (stopping && !stopping.replacedBy) {
    traces.push({ time: stopping.since, action: "Stop", by: stopping.by, message: `${subject} is being stopped.` });
  }
  // One with an origin was asked of a job further up its chain.
  const action = origin ? undefined : REQUESTS[trigger];
  if (action) {
    const time = trigger === "Manual" ? scheduledTime : (startTime ?? endTime);
    // A stopped run names only who stopped it.
    traces.push({ time, action, by: reason === "Stopped" ? undefined : by, message: `${subject} was asked for.` });
  }
  return traces;
}

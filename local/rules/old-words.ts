// A scheduler of the old release, commit 7542bf7, may still share the state file with us. If it met a trigger or a reason
// that it does not know, it would take the file for damaged and start afresh. So Rerun and Stopped are stored as Backfill
// and Deleted, which it knows and local mode has no other use for. Any later reason goes into `newReason`, which it ignores.
import type { Reason, Run } from "../../core/resource/status.js";
import type { JobRecord, State } from "./state.js";

type Words = Required<Pick<Run, "trigger" | "reason">>;
type Entry = JobRecord["runs"][number];

const OURS: Words = { trigger: "Rerun", reason: "Stopped" };
const STORED: Words = { trigger: "Backfill", reason: "Deleted" };

const OLD_REASONS: Reason[] = [
  "ExitCode",
  "OOMKilled",
  "Timeout",
  "NeverStarted",
  "Evicted",
  "Deleted",
  "LockHeld",
  "Suspended",
  "SchedulingDisabled",
  "Coalesced",
  "ScheduleChanged",
  "DeadlinePassed",
  "JobGone",
];

export const toStoredWords = (state: State): State => translate(state, OURS, STORED, withReasonHidden);
export const fromStoredWords = (state: State): State => translate(state, STORED, OURS, withReasonShown);

function withReasonHidden(run: Entry): Entry {
  return run.reason && !OLD_REASONS.includes(run.reason) ? { ...run, reason: undefined, newReason: run.reason } : run;
}

function withReasonShown({ newReason, ...run }: Entry): Entry {
  return newReason ? { ...run, reason: newReason } : run;
}

function translate(state: State, from: Words, to: Words, inEntry: (run: Entry) => Entry): State {
  const inRun = <T extends Pick<Run, "trigger" | "reason">>(run: T): T => ({
    ...run,
    ...(run.trigger === from.trigger && { trigger: to.trigger }),
    ...(run.reason === from.reason && { reason: to.reason }),
  });
  const inRecord = (record: JobRecord): JobRecord => ({
    ...record,
    running: record.running.map(inRun),
    runs: record.runs.map(inRun).map(inEntry),
  });
  const jobs = Object.entries(state.jobs).map(([id, record]) => [id, inRecord(record)] as const);
  return { ...state, jobs: Object.fromEntries(jobs) };
}

// A scheduler of commit 7542bf7 may still run beside us. It would take a trigger or a reason that it does not know for
// damage, and start afresh. So two are stored under words that it knows, and that local mode has no other use for.
import type { Run } from "../../core/resource/status.js";
import type { JobRecord, State } from "./state.js";

type Words = Required<Pick<Run, "trigger" | "reason">>;

const OURS: Words = { trigger: "Rerun", reason: "Stopped" };
const STORED: Words = { trigger: "Backfill", reason: "Deleted" };

export const toStoredWords = (state: State): State => translate(state, OURS, STORED);
export const fromStoredWords = (state: State): State => translate(state, STORED, OURS);

function translate(state: State, from: Words, to: Words): State {
  const inRun = <T extends Pick<Run, "trigger" | "reason">>(run: T): T => ({
    ...run,
    ...(run.trigger === from.trigger && { trigger: to.trigger }),
    ...(run.reason === from.reason && { reason: to.reason }),
  });
  const inRecord = (record: JobRecord): JobRecord => ({
    ...record,
    running: record.running.map(inRun),
    runs: record.runs.map(inRun),
  });
  const jobs = Object.entries(state.jobs).map(([id, record]) => [id, inRecord(record)] as const);
  return { ...state, jobs: Object.fromEntries(jobs) };
}

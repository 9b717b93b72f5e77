// Which commands will still work for a notification's run. A notification can be hours late.
import { isFailure } from "../../core/resource/runs.js";
import type { Notification } from "../../core/resource/status.js";
import type { Prospects } from "../../notify/commands.js";
import { openIn } from "../rules/queue.js";
import { isRunningIn, jobIdOf } from "../rules/run-id.js";
import { recordOf, type JobRecord, type State } from "../rules/state.js";
import { identityOf } from "../rules/verdicts.js";

export function prospectsOf(state: State, jobId: string, { run }: Notification, now: number): Prospects {
  const record = recordOf(state, jobId);
  const { jobName: runId } = run;
  return {
    now,
    owner: runId ? jobIdOf(runId) : jobId,
    mayStop: runId !== undefined && isRunningIn(state, runId),
    mayRerun: record !== undefined && mayRerun(jobId, record, run),
  };
}

/** If the occurrence runs again or has succeeded meanwhile, a rerun would be refused, or do the work twice. */
function mayRerun(jobId: string, record: JobRecord, run: Notification["run"]): boolean {
  if (!run.verdict || !isFailure({ ...run, verdict: run.verdict })) return false;
  const isOfItsTime = ({ scheduledTime }: { scheduledTime: string }): boolean => scheduledTime === run.scheduledTime;
  const open = openIn(record).map((other) => identityOf(jobId, other));
  return !open.some(isOfItsTime) && record.runs.find(isOfItsTime)?.verdict !== "Succeeded";
}

// A run as `status.active` holds it. `admitted` covers a started run too, which only its Job tells apart.
import { isAtGate } from "../../cronjob/jobs.js";
import type { Job } from "../../kubernetes.js";
import type { OpenRun } from "../../resource/status.js";
import type { RunState, UnendedRun } from "./run.js";

export function fromStatus(stored: OpenRun, jobs: Job[]): UnendedRun {
  const { awaitsParents, jobUid, admitted, withdrawn, payload, ...run } = stored;
  if (awaitsParents) return { ...run, state: "awaitingParents" };
  if (jobUid === undefined) return { ...run, state: "queued", payload };
  if (withdrawn !== undefined) return { ...run, state: "withdrawn", jobUid, cause: withdrawn };
  if (!admitted) return { ...run, state: "atGate", jobUid };
  const job = jobs.find(({ metadata }) => metadata.uid === jobUid);
  // While `refusedSince` is set, the run has yet to go through "jobStarted", which clears it.
  // A Job that went round the gate and was suspended again only looks as if it were still there.
  const isStarting = job && !run.bypassedGate && (isAtGate(job) || run.refusedSince !== undefined);
  return { ...run, state: isStarting ? "admitted" : "started", jobUid };
}

export function toStatus(run: UnendedRun): OpenRun {
  const { scheduledTime, trigger, jobName, by, hasOwnPayload, startTime, isSlow, stopping } = run;
  const { movedFrom, origin, only, count, firstScheduledTime, dueTime, inLineSince } = run;
  const { waiting, refusedSince, bypassedGate } = run;
  const common = {
    scheduledTime,
    trigger,
    jobName,
    by,
    hasOwnPayload,
    movedFrom,
    origin,
    only,
    count,
    firstScheduledTime,
    dueTime,
    inLineSince,
    startTime,
    isSlow,
    stopping,
    waiting,
    refusedSince,
    bypassedGate,
  };
  switch (run.state) {
    case "awaitingParents":
      return { ...common, awaitsParents: true };
    case "queued":
      return { ...common, payload: run.payload };
    case "atGate":
      return { ...common, jobUid: run.jobUid };
    case "withdrawn":
      return { ...common, jobUid: run.jobUid, admitted: true, withdrawn: run.cause };
    case "admitted":
    case "started":
      return { ...common, jobUid: run.jobUid, admitted: true };
  }
}

export function activeAmong(runs: RunState[]): OpenRun[] {
  return runs.flatMap((run) => (run.state === "ended" ? [] : toStatus(run)));
}

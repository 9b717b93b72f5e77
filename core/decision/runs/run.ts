// A run's states, and the one function that moves between them. docs/architecture.md has the diagram.
import type { Job } from "../../kubernetes.js";
import { lostResult, missed, neverStarted, replaced, stopped, type Outcome } from "../../policy/outcomes.js";
import { haltsDeadline } from "../../resource/runs.js";
import type { OpenRun, Run, Wait } from "../../resource/status.js";
import { formatTime } from "../../time.js";

type Open = Omit<OpenRun, "jobUid" | "admitted" | "withdrawn" | "payload" | "awaitsParents">;

export type RunState =
  /** A job that it runs after has no verdict for it yet. */
  | (Open & { state: "awaitingParents" })
  /** It has no Job yet. */
  | (Open & { state: "queued"; payload?: string })
  /** Its Job is suspended, and it has not been admitted. */
  | (Open & { state: "atGate"; jobUid: string })
  /** We may have asked for its Job to start, so it can no longer simply be dropped. */
  | (Open & { state: "admitted"; jobUid: string })
  /** It is not to start after all. Only deleting its Job as we saw it proves that it never will. */
  | (Open & { state: "withdrawn"; jobUid: string; cause: string })
  | (Open & { state: "started"; jobUid: string })
  | (Pick<Open, "scheduledTime" | "trigger" | "only"> & {
      state: "ended";
      outcome: Outcome;
      jobName?: string;
      jobUid?: string;
      /** Its Job is still there, at the gate. */
      isDropped?: boolean;
    });

export type RunIn<State extends RunState["state"]> = Extract<RunState, { state: State }>;
export type UnendedRun = Exclude<RunState, { state: "ended" }>;

export type RunEvent =
  | { type: "parentsEnded"; trigger: Run["trigger"]; now: number }
  | { type: "jobMade"; jobUid: string }
  | { type: "jobStarted"; time: number }
  | { type: "jobEnded"; outcome: Outcome; podRunsOn?: boolean }
  /** Its Job is gone, and we did not see how it ended. */
  | { type: "jobLost" }
  | { type: "wait"; wait: Wait | undefined; now: number }
  | { type: "admit"; now: number }
  /** A user has asked for it, or a later occurrence replaces it. */
  | { type: "stop"; by?: string; replacedBy?: string; now: number }
  | { type: "drop"; outcome: Outcome };

/** An event that a state has no answer to changes nothing. */
export function transition(run: RunState, event: RunEvent): RunState {
  if (run.state === "ended") return run;
  const { scheduledTime, trigger, jobName, by, hasOwnPayload, movedFrom, origin, only, inLineSince } = run;
  const { count, firstScheduledTime, dueTime, bypassedGate, stopping } = run;
  const provenance = { by, hasOwnPayload, movedFrom, origin, count, firstScheduledTime };
  const identity = {
    scheduledTime,
    trigger,
    jobName,
    ...provenance,
    only,
    dueTime,
    inLineSince,
    bypassedGate,
    stopping,
  };
  const end = (outcome: Outcome): RunIn<"ended"> => ({
    state: "ended",
    scheduledTime,
    trigger,
    only,
    jobName,
    jobUid: jobUidOf(run),
    outcome: { ...provenance, ...outcome },
  });

  switch (event.type) {
    case "parentsEnded":
      return run.state === "awaitingParents"
        ? { ...identity, state: "queued", trigger: event.trigger, dueTime: formatTime(event.now) }
        : run;
    case "jobMade":
      return run.state === "queued" ? { ...identity, state: "atGate", jobUid: event.jobUid } : run;
    case "admit":
      if (run.state === "admitted")
        return {
          ...run,
          ...restartedDeadline(run, event.now),
          waiting: haltsDeadline(run.waiting) ? undefined : run.waiting,
        };
      return run.state === "atGate"
        ? {
            ...identity,
            ...restartedDeadline(run, event.now),
            state: "admitted",
            jobUid: run.jobUid,
            startTime: formatTime(event.now),
          }
        : run;
    case "jobStarted":
      if (!hasJob(run)) return run;
      // The time of its admission is near enough, and saves a write.
      return {
        ...(run.state === "started" ? run : identity),
        state: "started",
        jobUid: run.jobUid,
        startTime: (!run.refusedSince && run.startTime) || formatTime(event.time),
      };
    case "stop": {
      const asked = {
        ...run,
        stopping: stopping ?? { since: formatTime(event.now), by: event.by, replacedBy: event.replacedBy },
      };
      return transition(asked, { type: "drop", outcome: { jobName, ...stopOf(asked.stopping, false) } });
    }
    case "wait":
      return withWait(run, event.wait, event.now);
    case "drop":
      if (run.state === "admitted")
        return { ...run, state: "withdrawn", cause: event.outcome.message ?? "", waiting: run.waiting ?? WITHDRAWN };
      if (!hasJob(run)) return end(event.outcome);
      return run.state === "atGate" ? { ...end(event.outcome), isDropped: true } : run;
    case "jobEnded":
      if (run.state === "withdrawn") return end(withdrawal(run));
      if (!hasJob(run)) return run;
      // A pod that runs on has not been stopped, and the outcome warns of it.
      return end(withBypass(run, event.podRunsOn ? event.outcome : withStop(run, event.outcome)));
    case "jobLost":
      if (run.state === "withdrawn") return end(withdrawal(run));
      return !hasJob(run) ? run : end({ jobName, ...(run.state === "atGate" ? DELETED_AT_GATE : LOST) });
  }
}

const WITHDRAWN: Wait = { reason: "Starting", message: "It is not to start after all, and its Job is being deleted." };
const LOST = lostResult("Its Job was removed while the operator was not watching, so how it ended is not known.");
const DELETED_AT_GATE: Outcome = {
  verdict: "Failed",
  reason: "Deleted",
  message: "Its Job was deleted while it waited to start.",
};

function stopOf({ by, replacedBy }: NonNullable<OpenRun["stopping"]>, hasStarted: boolean): Outcome {
  return replacedBy ? replaced(replacedBy) : stopped(by, hasStarted);
}

/** A run that finished its work, or declined it, before the stop took hold keeps that verdict. */
function withStop({ stopping }: UnendedRun, outcome: Outcome): Outcome {
  return stopping && outcome.verdict === "Failed" ? { ...outcome, ...stopOf(stopping, true) } : outcome;
}

function withBypass({ bypassedGate }: UnendedRun, outcome: Outcome): Outcome {
  if (!bypassedGate) return outcome;
  const message = `${outcome.message ?? ""} Someone else started its Job, without regard to the lock.`;
  return { ...outcome, message: message.trim() };
}

function withdrawal({ jobName, cause, refusedSince, stopping }: RunIn<"withdrawn">): Outcome {
  if (stopping) return { jobName, ...stopOf(stopping, false) };
  return { jobName, ...(refusedSince ? neverStarted(cause) : missed(cause)) };
}

function withWait(before: UnendedRun, waiting: Wait | undefined, now: number): UnendedRun {
  // A run that waited for the pool, or to replace another, keeps that wait, and so its turn, until it is admitted.
  if (haltsDeadline(before.waiting) && waiting?.reason === "Starting") return before;
  const run = haltsDeadline(waiting) ? before : { ...before, ...restartedDeadline(before, now) };
  if (waiting?.reason === "Refused") return { ...run, waiting, refusedSince: run.refusedSince ?? formatTime(now) };
  // A restarted operator has forgotten the refusal, and tries again or queues the run. That must not reset its time.
  const isStillRefused = run.refusedSince && (waiting?.reason === "Starting" || waiting?.reason === "Queue");
  return isStillRefused ? run : { ...run, waiting, refusedSince: undefined };
}

function restartedDeadline({ waiting }: UnendedRun, now: number): Pick<Open, "dueTime"> {
  return haltsDeadline(waiting) ? { dueTime: formatTime(now) } : {};
}

export function hasJob(run: UnendedRun): run is Extract<UnendedRun, { jobUid: string }> {
  return run.state !== "awaitingParents" && run.state !== "queued";
}

export function jobUidOf(run: RunState): string | undefined {
  return run.state === "ended" || hasJob(run) ? run.jobUid : undefined;
}

export function jobOf(run: RunState, jobs: Job[]): Job | undefined {
  const jobUid = jobUidOf(run);
  return jobUid === undefined ? undefined : jobs.find(({ metadata }) => metadata.uid === jobUid);
}

export function verdictsAmong(runs: RunState[]): Run[] {
  return runs.flatMap((run) =>
    run.state === "ended" ? { scheduledTime: run.scheduledTime, trigger: run.trigger, ...run.outcome } : [],
  );
}

// A run's states, and the one function that moves between them. docs/architecture.md has the diagram.
import type { Job } from "../../kubernetes.js";
import { lostResult, missed, neverStarted, stopped, type Outcome } from "../../policy/outcomes.js";
import type { OpenRun, Run, Wait } from "../../resource/status.js";
import { formatTime } from "../../time.js";

type Open = Omit<OpenRun, "jobUid" | "admitted" | "withdrawn" | "payload">;

export type RunState =
  /** It has no Job yet. */
  | (Open & { state: "queued"; payload?: string })
  /** Its Job is suspended, and it has not been admitted. */
  | (Open & { state: "atGate"; jobUid: string })
  /** We may have asked for its Job to start, so it can no longer simply be dropped. */
  | (Open & { state: "admitted"; jobUid: string })
  /** It is not to start after all. Only deleting its Job as we saw it proves that it never will. */
  | (Open & { state: "withdrawn"; jobUid: string; cause: string })
  | (Open & { state: "started"; jobUid: string })
  | (Pick<Open, "scheduledTime" | "trigger"> & {
      state: "ended";
      outcome: Outcome;
      jobUid?: string;
      /** Its Job is still there, at the gate. */
      isDropped?: boolean;
    });

export type RunIn<State extends RunState["state"]> = Extract<RunState, { state: State }>;
export type UnendedRun = Exclude<RunState, { state: "ended" }>;

export type RunEvent =
  | { type: "jobMade"; jobUid: string }
  | { type: "jobStarted"; time: number }
  | { type: "jobEnded"; outcome: Outcome }
  /** Its Job is gone, and we did not see how it ended. */
  | { type: "jobLost" }
  | { type: "wait"; wait: Wait | undefined; now: number }
  | { type: "admit"; now: number }
  /** A user has asked for it. */
  | { type: "stop"; by?: string; now: number }
  | { type: "drop"; outcome: Outcome };

/** An event that a state has no answer to changes nothing. */
export function transition(run: RunState, event: RunEvent): RunState {
  if (run.state === "ended") return run;
  const { scheduledTime, trigger, jobName, by, hasOwnPayload, bypassedGate, stopping } = run;
  const identity = { scheduledTime, trigger, jobName, by, hasOwnPayload, bypassedGate, stopping };
  const jobUid = run.state === "queued" ? undefined : run.jobUid;
  const end = (outcome: Outcome): RunIn<"ended"> => ({
    state: "ended",
    scheduledTime,
    trigger,
    jobUid,
    outcome: { by, hasOwnPayload, ...outcome },
  });

  switch (event.type) {
    case "jobMade":
      return run.state === "queued" ? { ...identity, state: "atGate", jobUid: event.jobUid } : run;
    case "admit":
      return run.state === "atGate"
        ? { ...identity, state: "admitted", jobUid: run.jobUid, startTime: formatTime(event.now) }
        : run;
    case "jobStarted":
      if (run.state === "queued") return run;
      // The time of its admission is near enough, and saves a write.
      return {
        ...(run.state === "started" ? run : identity),
        state: "started",
        jobUid: run.jobUid,
        startTime: (!run.refusedSince && run.startTime) || formatTime(event.time),
      };
    case "stop": {
      const asked = { ...run, stopping: stopping ?? { since: formatTime(event.now), by: event.by } };
      return transition(asked, { type: "drop", outcome: { jobName, ...stopped(asked.stopping.by, false) } });
    }
    case "wait":
      return withWait(run, event.wait, event.now);
    case "drop":
      if (run.state === "admitted") return { ...run, state: "withdrawn", cause: event.outcome.message ?? "" };
      if (run.state === "queued") return end(event.outcome);
      return run.state === "atGate" ? { ...end(event.outcome), isDropped: true } : run;
    case "jobEnded":
      if (run.state === "withdrawn") return end(withdrawal(run));
      return run.state === "queued" ? run : end(withBypass(run, withStop(run, event.outcome)));
    case "jobLost":
      if (run.state === "withdrawn") return end(withdrawal(run));
      return run.state === "queued" ? run : end({ jobName, ...(run.state === "atGate" ? DELETED_AT_GATE : LOST) });
  }
}

const LOST = lostResult("Its Job was removed while the operator was not watching, so how it ended is not known.");
const DELETED_AT_GATE: Outcome = {
  verdict: "Failed",
  reason: "Deleted",
  message: "Its Job was deleted while it waited to start.",
};

/** A run that finished its work before the stop took hold has succeeded. */
function withStop({ stopping }: UnendedRun, outcome: Outcome): Outcome {
  return stopping && outcome.verdict !== "Succeeded" ? { ...outcome, ...stopped(stopping.by, true) } : outcome;
}

function withBypass({ bypassedGate }: UnendedRun, outcome: Outcome): Outcome {
  if (!bypassedGate) return outcome;
  const message = `${outcome.message ?? ""} Someone else started its Job, without regard to the lock.`;
  return { ...outcome, message: message.trim() };
}

function withdrawal({ jobName, cause, refusedSince, stopping }: RunIn<"withdrawn">): Outcome {
  if (stopping) return { jobName, ...stopped(stopping.by, false) };
  return { jobName, ...(refusedSince ? neverStarted(cause) : missed(cause)) };
}

function withWait(run: UnendedRun, waiting: Wait | undefined, now: number): UnendedRun {
  if (waiting?.reason === "Refused") return { ...run, waiting, refusedSince: run.refusedSince ?? formatTime(now) };
  // A restart forgets refusals, and neither trying the write again nor putting it off is progress.
  const isStillRefused = run.refusedSince && (waiting?.reason === "Starting" || waiting?.reason === "Queue");
  return isStillRefused ? run : { ...run, waiting, refusedSince: undefined };
}

export function jobOf(run: RunState, jobs: Job[]): Job | undefined {
  return run.state === "queued" ? undefined : jobs.find(({ metadata }) => metadata.uid === run.jobUid);
}

export function verdictsAmong(runs: RunState[]): Run[] {
  return runs.flatMap((run) =>
    run.state === "ended" ? { scheduledTime: run.scheduledTime, trigger: run.trigger, ...run.outcome } : [],
  );
}

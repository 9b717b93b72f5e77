// Watches over the runs that have started, since Kubernetes would let some of them hold their lock for ever.
import { hasStopped, isBeingDeleted, isFinished, podsOf } from "../../cronjob/jobs.js";
import type { Job } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import type { Wait } from "../../resource/status.js";
import { combine, type Effects } from "../effects.js";
import { superviseObserved } from "../observing/supervise.js";
import type { Situation } from "../situation.js";
import { stopLeftovers, workEndedAt } from "./leftovers.js";
import { isWorking, watchPending, type PendingInput, type Supervision } from "./pending.js";
import { jobOf, transition, type RunState } from "./run.js";
import { stopJob } from "./stop.js";

type Input = PendingInput & Pick<Situation, "jobs" | "pods">;

export interface Supervised extends Effects {
  runs: RunState[];
  /** The names of the observed Jobs that we would have ended, were they ours. */
  stuck: string[];
}

export function superviseRuns(input: Input, runs: RunState[]): Supervised {
  const effects: Effects[] = [];
  const stuck: string[] = [];
  const supervised = runs.map((run) => {
    const job = run.state === "started" && jobOf(run, input.jobs);
    if (!job || isFinished(job) || isBeingDeleted(job)) return run;
    if (!run.stopping && job.metadata.annotations?.[ANNOTATIONS.neverStarted]) return run;
    const supervision: Supervision = run.stopping
      ? stopJob(input, job, podsOf(job, input.pods), run.stopping.since)
      : supervise(input, job, run.waiting);
    effects.push(supervision);
    if (supervision.isStuck) stuck.push(job.metadata.name);
    return transition(run, { type: "wait", wait: supervision.wait, now: input.now });
  });
  return { ...combine(...effects), runs: supervised, stuck };
}

function supervise(input: Input, job: Job, shownWait: Wait | undefined): Supervision {
  if (job.isObserved) return superviseObserved(input, job, podsOf(job, input.pods), shownWait);
  if (job.spec.suspend) {
    const message = `Someone else has suspended the Job ${job.metadata.name}. It keeps its lock until it ends or is deleted.`;
    return { wait: { reason: "JobSuspended", message } };
  }
  // We would not see the later pods of an inherited Job, whose template lacks our labels.
  if (job.metadata.annotations?.[ANNOTATIONS.inherited]) return {};
  const attempts = podsOf(job, input.pods);
  const pod = attempts.findLast((attempt) => !hasStopped(attempt));
  if (pod && workEndedAt(job, pod) < Infinity) return stopLeftovers(job, pod, input.now);
  return pod && isWorking(job, pod) ? {} : watchPending(input, job, attempts, shownWait);
}

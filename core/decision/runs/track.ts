// Keeps the runs in step with the Jobs: each Job is some run's, and a run ends with its Job.
import {
  hasBypassedGate,
  isAtGate,
  isBeingDeleted,
  isFinished,
  isLeftRunning,
  podsOf,
  releasedAt,
  scheduledTimeOf,
} from "../../cronjob/jobs.js";
import type { Job } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";
import { missed } from "../../policy/outcomes.js";
import type { Ledger } from "../../resource/ledger.js";
import { combine, lookUpJobs, type Effects } from "../effects.js";
import { unlessExceptedSince } from "../ledger/unwanted.js";
import { announceAbandonment, isNoLongerObserved } from "../observing/abandoned.js";
import { observedVerdictOf } from "../observing/verdict.js";
import { gateBypassed, tooManyRuns } from "../problems.js";
import type { Situation } from "../situation.js";
import { enter, type Tracking } from "./enter.js";
import { isRecorded } from "./recorded.js";
import { hasJob, jobOf, transition, type RunState } from "./run.js";
import { fromStatus } from "./stored.js";
import { verdictDueAt, verdictOf } from "./verdict.js";

/** Keeps the status small. A further Job gets its run when another has ended. */
export const OPEN_RUNS_LIMIT = 300;

const NOW_OBSERVED = missed("The job is now only observed, so it starts no run.");

type Input = Pick<
  Situation,
  | "scheduledJob"
  | "spec"
  | "stored"
  | "cronJob"
  | "isObserving"
  | "blindness"
  | "labelledJobs"
  | "jobs"
  | "pods"
  | "lookedUp"
  | "findCalendar"
  | "now"
>;

export interface Tracked extends Tracking, Effects {
  /** The time of the first Job that there was no room for, or Infinity. */
  unrecordedFrom: number;
}

type Followed = Effects & { run: RunState };

export function trackJobs(input: Input, ledger: Ledger): Tracked {
  const { stored, jobs } = input;
  const abandoned = stored.active?.filter((run) => isNoLongerObserved(input, run)) ?? [];
  const known = stored.active?.filter((run) => !abandoned.includes(run)) ?? [];
  const untracked = jobs
    .filter((job) => !isRecorded(ledger, job) && !known.some(({ jobUid }) => jobUid === job.metadata.uid))
    // A tick gets a second Job if its first is deleted before the controller has listed it. The deleted one goes first.
    .sort((a, b) => scheduledTimeOf(a) - scheduledTimeOf(b) || Number(isBeingDeleted(b)) - Number(isBeingDeleted(a)));
  const crowdedOut = untracked.filter((job) => !isFinished(job)).slice(Math.max(0, OPEN_RUNS_LIMIT - known.length));

  const tracking = untracked
    .filter((job) => !crowdedOut.includes(job))
    .reduce((tracking: Tracking, job) => enter(input, tracking, job), {
      ledger,
      runs: known.map((run) => fromStatus(run, jobs)),
      retracted: [],
    });
  const followed = tracking.runs.map((run) => follow(input, run));
  const [first] = crowdedOut;
  return {
    ...tracking,
    ...combine(
      ...followed,
      { events: abandoned.map(announceAbandonment) },
      first ? { problems: [tooManyRuns(OPEN_RUNS_LIMIT)] } : {},
    ),
    runs: followed.map(({ run }) => unlessExceptedSince(input, ledger, run)),
    unrecordedFrom: first ? scheduledTimeOf(first) : Infinity,
  };
}

/** Brings a run up to date with its Job. */
function follow(input: Input, before: RunState): Followed {
  if (before.state === "ended") return { run: before };
  if (!hasJob(before))
    return { run: input.isObserving ? transition(before, { type: "drop", outcome: NOW_OBSERVED }) : before };
  const job = jobOf(before, input.jobs);
  // A list that was under way when the watch began has passed the Job over.
  const lookups = !job && input.isObserving ? lookUpJobs([before.jobName], input.lookedUp) : [];
  if (lookups.length > 0) return { run: before, lookups };
  if (!job) return { run: transition(before, { type: "jobLost" }) };
  const start = { type: "jobStarted", time: releasedAt(job) } as const;
  if (!hasBypassedGate(job)) return endWithJob(input, isAtGate(job) ? before : transition(before, start), job);

  const problem = gateBypassed(before.jobName);
  const followed = endWithJob(input, transition({ ...before, bypassedGate: true }, start), job);
  return {
    ...followed,
    problems: followed.run.state === "ended" ? [] : [problem],
    events: before.bypassedGate ? [] : [{ type: "Warning", ...problem }],
  };
}

function endWithJob(input: Input, run: RunState, job: Job): Followed {
  const { pods, lookedUp, now } = input;
  if (run.state === "withdrawn" && isBeingDeleted(job)) return { run: transition(run, { type: "jobLost" }) };
  const attempts = podsOf(job, pods);
  const dueAt = verdictDueAt(job, attempts);
  if (now < dueAt) return { run, wakeTimes: [dueAt] };
  if (dueAt > 0 && !lookedUp.podsOf.has(job.metadata.uid)) return { run, lookups: [{ kind: "pods", job }] };
  const survivor = pods.find((pod) => isLeftRunning(pod, job) && !lookedUp.vanishedPods.has(pod.metadata.uid));
  const wait = run.state === "ended" ? undefined : run.waiting;
  const outcome = job.isObserved
    ? observedVerdictOf(input, job, { attempts, survivor, wait })
    : verdictOf(job, attempts, survivor);
  const podRunsOn = survivor !== undefined && !survivor.metadata.annotations?.[ANNOTATIONS.stopped];
  return { run: transition(run, { type: "jobEnded", outcome, podRunsOn }) };
}

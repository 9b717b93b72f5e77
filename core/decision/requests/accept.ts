// Carries out what users ask for by annotation, each request once.
import { byWhom } from "../../authors.js";
import { isFinished } from "../../cronjob/jobs.js";
import { attempt, InputError } from "../../errors.js";
import { ANNOTATIONS, runJobName } from "../../names.js";
import { isOnly, refusalOfTrigger, requestOn } from "../../requests.js";
import type { Action } from "../../resource/archive.js";
import type { Ledger } from "../../resource/ledger.js";
import { findRunToStop, jobNamedIn, timeNamedIn } from "../../stops-and-reruns.js";
import { SECOND } from "../../time.js";
import { isBackfillBelow } from "../chain/owe.js";
import type { Effects } from "../effects.js";
import { refuseRequests } from "../observing/requests.js";
import type { Announcement } from "../plan.js";
import { withVerdictsOf } from "../runs/history.js";
import { transition, type RunState } from "../runs/run.js";
import { activeAmong } from "../runs/stored.js";
import type { Situation } from "../situation.js";
import { beginBackfill, cancelIfWithdrawn, queueBackfill } from "./backfill.js";
import { timeToRerun } from "./rerun.js";
import { actionOf, announceRefusal, takeRequest, type Request, type TakeInput } from "./take.js";
import { awaitedAmong, manualRun } from "./trigger.js";

type Input = TakeInput & Pick<Situation, "stored" | "jobs" | "chain" | "findCalendar" | "now">;

export interface Requested extends Effects {
  ledger: Ledger;
  runs: RunState[];
  actions: Action[];
}

interface Answer {
  runs: RunState[];
  event: Announcement;
}

/** A stop comes first, so that it never meets a run which was asked for with it. */
const HANDLERS: [string, Action["action"], (input: Input, request: Request, runs: RunState[]) => Answer][] = [
  [ANNOTATIONS.stop, "Stop", stop],
  [ANNOTATIONS.trigger, "Trigger", trigger],
  [ANNOTATIONS.rerun, "Rerun", rerun],
];

export function acceptRequests(input: Input, ledger: Ledger, runs: RunState[]): Requested {
  if (input.scheduledJob.spec.observe) return { ...refuseRequests(input, ledger), runs };
  const events: (Announcement | undefined)[] = [];
  const actions: Action[] = [];
  for (const [key, action, handle] of HANDLERS) {
    const taken = takeRequest(input, ledger, key);
    ledger = taken.ledger;
    if (!taken.request) continue;
    const answer = handle(input, taken.request, runs);
    runs = answer.runs;
    actions.push(actionOf(action, taken.request, answer.event));
    // A trigger's verdict is its only event.
    if (action !== "Trigger") events.push(answer.event);
  }

  const backfill = takeRequest(input, ledger, ANNOTATIONS.backfill);
  const kept = cancelIfWithdrawn(input, backfill.ledger.backfill);
  const begun = backfill.request && beginBackfill(input, backfill.request);
  if (kept.event) actions.push({ action: "CancelBackfill", message: kept.event.message });
  if (backfill.request && begun?.event) actions.push(actionOf("Backfill", backfill.request, begun.event));
  const underWay = (begun ?? kept).progress;
  const only = isOnly(requestOn(input.scheduledJob.metadata, ANNOTATIONS.backfill) ?? "") || undefined;
  const isHeld = underWay && !only && isBackfillBelow(input);
  const { progress, queued } = isHeld ? { progress: underWay, queued: [] } : queueBackfill(input, underWay, runs);
  return {
    ledger: { ...backfill.ledger, backfill: progress },
    runs: [...runs, ...queued.map((run) => ({ ...run, only }))],
    actions,
    // No change of the jobs below wakes this one.
    wakeTimes: isHeld ? [input.now + SECOND] : [],
    events: [...events, kept.event, begun?.event].filter((event) => event !== undefined),
  };
}

function stop({ scheduledJob, jobs, now }: Input, { value, by }: Request, runs: RunState[]): Answer {
  // A run whose Job has ended only awaits its verdict, and a stop must not pass a failure off as wanted.
  const open = activeAmong(runs).filter(
    ({ jobUid }) => !jobs.some((job) => job.metadata.uid === jobUid && isFinished(job)),
  );
  const found = attempt(() => findRunToStop(scheduledJob, open, jobNamedIn(scheduledJob, value)));
  if (found instanceof InputError) return { runs, event: announceRefusal("Stop", found) };
  const isMeant = (run: RunState): boolean => run.state !== "ended" && run.jobName === found.jobName;
  return {
    runs: runs.map((run) => (isMeant(run) ? transition(run, { type: "stop", by, now }) : run)),
    event: { type: "Normal", reason: "Stopping", message: `The run ${found.jobName} is being stopped${byWhom(by)}.` },
  };
}

function trigger(input: Input, request: Request, runs: RunState[]): Answer {
  const run = manualRun(input, request, runs);
  const event: Announcement =
    run.state === "ended"
      ? announceRefusal("Trigger", { message: run.outcome.message ?? "" })
      : { type: "Normal", reason: "Triggered", message: `A run is triggered${byWhom(request.by)}, as ${run.jobName}.` };
  return { runs: [...runs, run], event };
}

function rerun({ scheduledJob, stored, chain }: Input, { value, by }: Request, runs: RunState[]): Answer {
  const status = { ...stored, runs: withVerdictsOf(runs, stored.runs), active: activeAmong(runs) };
  const only = isOnly(value) || undefined;
  const scheduledTime = attempt(() => timeToRerun({ ...scheduledJob, status }, chain, timeNamedIn(value), only));
  if (scheduledTime instanceof InputError) return { runs, event: announceRefusal("Rerun", scheduledTime) };
  const refusal = refusalOfTrigger(awaitedAmong(runs).length);
  if (refusal) return { runs, event: announceRefusal("Rerun", { message: refusal }) };

  const jobName = runJobName(scheduledJob.metadata, "Rerun", value);
  const message = `The run of ${scheduledTime} is rerun${byWhom(by)}, as ${jobName}.`;
  return {
    runs: [...runs, { state: "queued", scheduledTime, trigger: "Rerun", jobName, by, only }],
    event: { type: "Normal", reason: "RerunAccepted", message },
  };
}

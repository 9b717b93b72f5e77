// The status that all the phases come to. A verdict and the notifications that it owes are in one status, so one
// write stores both or neither.
import { Calendar } from "../../calendar/calendar.js";
import { stateOf } from "../../policy/state.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Run, Status } from "../../resource/status.js";
import { formatTime } from "../../time.js";
import type { Upkeep } from "../cronjob/keep.js";
import { combine, type Effects } from "../effects.js";
import { currentEra } from "../ledger/eras.js";
import { overdueInStatus, type Overdue } from "../ledger/overdue.js";
import type { Problem } from "../problems.js";
import { describeRefusal, likelyRefusalOf } from "../refusals.js";
import { keepRecords, withRecorded } from "../runs/recorded.js";
import type { RunState, UnendedRun } from "../runs/run.js";
import { toStatus } from "../runs/stored.js";
import type { Situation } from "../situation.js";
import { readiness, updateConditions, type ConditionsInput } from "./conditions.js";
import { notificationsOf } from "./notifications.js";
import { fitOutbox } from "./outbox-size.js";
import { owe, withoutDelivered } from "../../policy/outbox.js";
import { watchForOverrun, type Blocking, type OverrunInput } from "./overrun.js";
import { keepTestAlert } from "./test-alert.js";
import { recordVerdicts } from "./verdicts.js";

type Input = ConditionsInput & OverrunInput & Pick<Situation, "cronJob" | "labelledJobs" | "pause" | "refusals">;

/** What the earlier phases found. */
export interface Results {
  upkeep: Upkeep;
  ledger: Ledger;
  runs: RunState[];
  retracted: UnendedRun[];
  blockings: Blocking[];
  overdue?: Overdue;
  effects: Required<Effects>;
}

export interface Report extends Effects {
  status: Status;
  /** Those that are new in it. */
  verdicts: Run[];
}

export function report(input: Input, results: Results): Report {
  const { scheduledJob, spec, stored, receipts, installation } = input;
  const { upkeep, runs, overdue } = results;
  const { ledger, testAlert } = keepTestAlert(input, results.ledger);
  const active = runs.flatMap((run) => (run.state === "ended" ? [] : toStatus(run)));
  const ended = runs.filter((run) => run.state === "ended");
  const verdicts = ended.map(({ scheduledTime, trigger, outcome }) => ({ scheduledTime, trigger, ...outcome }));

  const overrun = watchForOverrun(input, ledger.blocked, results.blockings, active);
  const recorded = recordVerdicts(input, verdicts, results.retracted);
  const { consecutiveFailures, lastFailure, lastSuccessTime, ...streakInLedger } = recorded.streak;
  const owed = [...(overrun.tidings ? [overrun.tidings] : []), ...recorded.tidings]
    .flatMap((tidings) => notificationsOf(scheduledJob, installation, tidings))
    .reduce(owe, withoutDelivered(stored.outbox ?? [], receipts, installation.allowedDomains));
  const fitted = fitOutbox(owed, spec);

  // Until the CronJob is written, we cannot say that the spec has been seen to.
  const isSettled = upkeep.write === undefined;
  const problem = firstProblem(input, results);
  const { conditions, events } = updateConditions(input, isSettled ? readiness(input, problem) : undefined);
  const news = events.filter(({ message }) => !results.effects.events.some((told) => told.message === message));
  const nextRun = nextRunOf(input, ledger);

  const existing = new Set(input.labelledJobs.map(({ metadata }) => metadata.uid));
  const closed = ended.reduce(
    (all, { jobUid, isDropped }) => (jobUid ? withRecorded(all, jobUid, isDropped) : all),
    ledger,
  );
  const status: Status = {
    ...stored,
    ...(isSettled && {
      observedGeneration: scheduledJob.metadata.generation,
      state: stateOf(input.pause, !problem),
      disabled: input.disabled,
      pinned: upkeep.isPinned || undefined,
      nextRunTime: input.cronJob && nextRun < Infinity ? formatTime(nextRun) : undefined,
    }),
    consecutiveFailures,
    lastFailure,
    lastSuccessTime,
    conditions,
    overdue: overdue && overdueInStatus(overdue),
    active: active.length > 0 ? active : undefined,
    runs: recorded.history,
    outbox: fitted.outbox,
    testAlert,
    ledger: { ...keepRecords(closed, (uid) => existing.has(uid)), blocked: overrun.blocked, ...streakInLedger },
  };
  return { ...combine({ events: news, wakeTimes: [nextRun] }, overrun, recorded, fitted), status, verdicts };
}

/** Every write that is wanted and refused is a problem, so no phase can swallow a refusal. */
function firstProblem({ refusals }: Input, { upkeep, effects }: Results): Problem | undefined {
  const refusal =
    effects.writes.map((write) => likelyRefusalOf(write, refusals)).find((found) => found !== undefined) ??
    refusals.find(({ kind, cause }) => kind === "writeStatus" && cause === "altered");
  const problems = [upkeep.problem, ...effects.problems, refusal && describeRefusal(refusal)].filter(Boolean);
  // JobRefused rests on an event that may be out of date, and status.overdue tells of it too.
  return problems.find((problem) => problem?.reason !== "JobRefused") ?? problems[0];
}

function nextRunOf({ now }: Input, ledger: Ledger): number {
  const era = currentEra(ledger);
  return era && !era.pause ? Calendar.of(era).next(now) : Infinity;
}

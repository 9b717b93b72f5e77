// The status that all the phases come to. A verdict and the notifications that it owes are in one status, so one
// write stores both or neither.
import { zoneOfHead } from "../../job-timing.js";
import { unlessEmpty } from "../../json.js";
import type { Agenda } from "../../policy/agenda/agenda.js";
import { stateOf } from "../../policy/state.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Run, Status } from "../../resource/status.js";
import { formatTime, SECOND } from "../../time.js";
import { pausesIn } from "../../toggle.js";
import type { Upkeep } from "../cronjob/keep.js";
import { combine, type Effects } from "../effects.js";
import { currentEra } from "../ledger/eras.js";
import { agendaOf, movesAt, presentAgenda } from "../ledger/legs.js";
import { overdueInStatus, type Overdue } from "../ledger/overdue.js";
import { warnOfStandstills } from "../observing/warnings.js";
import type { Problem } from "../problems.js";
import { describeRefusal, likelyRefusalOf } from "../refusals.js";
import { keepRecords, withRecorded } from "../runs/recorded.js";
import { verdictsAmong, type RunState, type UnendedRun } from "../runs/run.js";
import { activeAmong } from "../runs/stored.js";
import type { Situation } from "../situation.js";
import { readiness, updateConditions, type ConditionsInput } from "./conditions.js";
import { notificationsOf } from "./notifications.js";
import { fitOutbox } from "./outbox-size.js";
import { owe, withoutDelivered } from "../../policy/outbox.js";
import { watchForOverrun, type Blocking, type OverrunInput } from "./overrun.js";
import { keepTestAlert } from "./test-alert.js";
import { recordVerdicts } from "./verdicts.js";
import { announceSilence, raiseWarnings, type WarningsInput } from "./warnings.js";

type Input = ConditionsInput &
  OverrunInput &
  WarningsInput &
  Pick<Situation, "chain" | "findCalendar" | "cronJob" | "labelledJobs" | "pause" | "defaultRecipients" | "refusals">;

/** What the earlier phases found. */
export interface Results {
  upkeep: Upkeep;
  ledger: Ledger;
  runs: RunState[];
  retracted: UnendedRun[];
  blockings: Blocking[];
  /** The names of observed Jobs. */
  stuck: string[];
  overdue?: Overdue;
  effects: Required<Effects>;
}

export interface Report extends Effects {
  status: Status;
  /** Those that are new in it. */
  verdicts: Run[];
}

export function report(input: Input, results: Results): Report {
  const { scheduledJob, stored, receipts, installation, now } = input;
  const { head } = input.chain;
  const { upkeep, runs, overdue } = results;
  const { ledger, testAlert } = keepTestAlert(input, results.ledger);
  const [open, verdicts] = [activeAmong(runs), verdictsAmong(runs)];
  const problem = firstProblem(input, results);
  const agenda = governingAgenda(input, ledger);
  const hasEnded = agenda?.hasEnded(now) ?? false;

  const overrun = watchForOverrun(input, ledger.blocked, results.blockings, open);
  const recorded = recordVerdicts(input, verdicts, results.retracted);
  const standstills = warnOfStandstills(input, {
    ledger: { ...ledger, blocked: overrun.blocked },
    streak: recorded.streak,
    active: open,
    stuck: results.stuck,
    overdue,
  });
  const { active, ...warned } = raiseWarnings(input, {
    recorded,
    active: open,
    warnings: [...(overrun.warning ? [overrun.warning] : []), ...standstills.warnings],
    problem,
    agenda,
  });
  const { consecutiveFailures, lastFailure, lastSuccessTime, ...streakInLedger } = warned.streak;
  const owed = [...recorded.tidings, ...warned.tidings]
    .flatMap((tidings) => notificationsOf(input, tidings))
    .reduce(owe, withoutDelivered(stored.outbox ?? [], receipts, installation.allowedDomains));
  const fitted = fitOutbox(owed, input.recipients);

  // Until the CronJob is written, we cannot say that the spec has been seen to.
  const isSettled = upkeep.write === undefined;
  const { conditions, events } = updateConditions(input, isSettled ? readiness(input, problem, hasEnded) : undefined);
  const news = events.filter(({ message }) => !results.effects.events.some((told) => told.message === message));
  const nextRun = nextRunOf(input, ledger, agenda);
  const endsAt = (agenda?.terms.notAfter ?? Infinity) + SECOND;
  const pauseEnds = pausesIn(input.disabled ?? input.bypassing).flatMap(({ until }) =>
    until ? Date.parse(until) : [],
  );

  const existing = new Set(input.labelledJobs.map(({ metadata }) => metadata.uid));
  const closed = runs
    .filter((run) => run.state === "ended")
    .reduce((all, { jobUid, isDropped }) => (jobUid ? withRecorded(all, jobUid, isDropped) : all), ledger);
  const status: Status = {
    ...stored,
    ...(isSettled && {
      observedGeneration: scheduledJob.metadata.generation,
      state: stateOf(input.pause, !problem, hasEnded),
      disabled: input.disabled,
      observed: upkeep.observed,
      pinned: upkeep.isPinned || undefined,
      nextRunTime: input.cronJob && nextRun < Infinity ? formatTime(nextRun) : undefined,
    }),
    chain: input.spec.after && head && { head: head.metadata.name, timeZone: zoneOfHead(head).name },
    silenced: input.silence,
    defaultRecipients: input.defaultRecipients,
    consecutiveFailures,
    lastFailure,
    lastSuccessTime,
    conditions,
    overdue: overdue && overdueInStatus(overdue),
    active: unlessEmpty(active),
    runs: recorded.history,
    outbox: fitted.outbox,
    testAlert,
    ledger: {
      ...keepRecords(closed, (uid) => existing.has(uid)),
      blocked: overrun.blocked,
      endingsWarned: warned.endingsWarned,
      ...standstills.noted,
      ...streakInLedger,
    },
  };
  return {
    ...combine(
      { events: [...news, ...announceSilence(input)], wakeTimes: [nextRun, endsAt, ...pauseEnds] },
      overrun,
      standstills,
      recorded,
      warned,
      fitted,
    ),
    status,
    verdicts,
  };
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

/** The exceptions and bounds that decide when the job runs, if there are any: its own, or those of its chain's head. */
function governingAgenda({ spec, chain: { head }, findCalendar }: Input, ledger: Ledger): Agenda | undefined {
  if (!spec.after) return presentAgenda({ spec, findCalendar }, currentEra(ledger));
  const era = head?.status?.ledger && currentEra(head.status.ledger);
  return era?.agenda && agendaOf(era);
}

/** @param present Unlike an era, it knows the days that are years ahead. */
function nextRunOf({ spec, chain, pause, now }: Input, ledger: Ledger, present: Agenda | undefined): number {
  const inherited = (spec.after && !pause && Date.parse(chain.head?.status?.nextRunTime ?? "")) || Infinity;
  const era = currentEra(ledger);
  // A job that was given parents keeps the runs that it had moved.
  if (!era || era.pause || (spec.after && !ledger.moves)) return inherited;
  const agenda = (era.agenda?.knownUntil && present) || agendaOf(era);
  return Math.min(inherited, agenda.nextRun(now, movesAt(ledger, now))?.time ?? Infinity);
}

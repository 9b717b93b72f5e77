// Promise 1: every occurrence ends in exactly one verdict.
import type { Json } from "../journal.js";
import { minutesBetween, stamp, timeOfDay } from "../time.js";
import { hasRunAt, rulesDuring, type Rules } from "./days.js";
import { originOf, type Facts, type Origin, type Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import {
  hadJobMadeTwice,
  hadJobThatBypassedTheGate,
  hadJobThatCameAndWent,
  hadNeverHadItsName,
  wasRevivedByAdmission,
} from "./limits.js";
import { occurrencesOf } from "./occurrences.js";
import { isBrokenAt, isInherited, lineageOf, wasRelinked } from "./waves.js";
import { countOf, spanOf } from "./verdict-log.js";

/** One verdict, for some occurrence in this span. */
interface Claim {
  from: number;
  to: number;
}

export function* oneVerdictEach(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    yield* forSchedule(job, facts);
    yield* forTriggers(job, facts);
    yield* forBackfills(job, facts);
    for (const { run, time } of job.verdicts.retracted) {
      if (hadJobThatBypassedTheGate(job, spanOf(run)) || hadJobThatCameAndWent(job, facts, spanOf(run))) continue;
      if (wasRevivedByAdmission(run, job, facts)) continue;
      const detail = `${job.name} said ${run.verdict} of ${run.scheduledTime}, until ${timeOfDay(time)}`;
      yield { kind: "1: a verdict was taken back", detail };
    }
  }
}

function* forSchedule(job: JobRecord, facts: Facts): Generator<Violation> {
  const { possible, certain } = occurrencesOf(job, facts);
  const claims = claimsOf(job, "Schedule");

  for (const claim of match(claims, possible).spareClaims) {
    if (hadJobThatBypassedTheGate(job, claim) || hadJobMadeTwice(job, claim)) continue;
    const kind = possible.includes(claim.to) ? "1: two verdicts" : "1: a verdict without an occurrence";
    yield { kind, detail: `${job.name} at ${timeOfDay(claim.to)}` };
  }
  for (const time of match(claims, certain).spareTimes) {
    if (hadNeverHadItsName(job, facts, time)) continue;
    const kind = job.cronJobAt(time) ? "1: no verdict" : "1: no verdict for a time without a CronJob";
    yield { kind, detail: `${job.name} at ${timeOfDay(time)}` };
  }
}

function* forTriggers(job: JobRecord, { journal }: Facts): Generator<Violation> {
  const triggers = journal.all("trigger").filter((trigger) => trigger.job === job.name).length;
  const verdicts = entriesOf(job, "Manual").reduce((sum, run) => sum + countOf(run), 0);
  if (triggers === verdicts) return;
  yield { kind: "1: triggers and their verdicts differ", detail: `${job.name} had ${triggers}, and gave ${verdicts}` };
}

/** A backfill goes by the schedule of when it is taken. One that is cancelled or replaced may stop anywhere. */
function* forBackfills(job: JobRecord, facts: Facts): Generator<Violation> {
  const { journal } = facts;
  const requests = journal.all("backfill").filter((request) => request.job === job.name);
  let unasked = claimsOf(job, "Backfill");
  for (const request of requests.filter(({ range }) => range)) {
    const { from, to } = request.range;
    const claims = unasked.filter((claim) => from <= claim.to && claim.to <= to);
    unasked = unasked.filter((claim) => !claims.includes(claim));
    const fits = (rules: Rules): boolean => {
      const due = minutesBetween(from - 1, to).filter((time) => hasRunAt(rules, time));
      const { spareClaims, spareTimes } = match(
        claims,
        request === requests.at(-1) ? due : due.slice(0, claims.length),
      );
      return spareClaims.length === 0 && spareTimes.length === 0;
    };
    const windDown = journal.all("step").at(-1).time;
    const nextStatus = job.statuses.find(({ time }) => time > request.time)?.time ?? windDown;
    const end = Math.max(
      windDown,
      nextStatus,
      ...job.verdicts.given.filter(({ run }) => run.trigger === "Backfill").map(({ time }) => time),
    );
    const all = lineageOf(job, facts, request.time, end).flatMap((member) =>
      rulesDuring(member, facts, request.time, end),
    );
    const hasNoHead = isBrokenAt(job, facts, request.time) || wasRelinked(job, facts, request.time, end);
    const ofHeads = all.filter(({ spec }) => hasNoHead || !spec.after);
    // Each of its runs obeys the exceptions of the moment.
    const hasChanged =
      new Set(
        ofHeads.map(({ spec, ...days }) => JSON.stringify([days, spec.whenExcepted, spec.notBefore, spec.notAfter])),
      ).size > 1;
    const times = claims.map((claim) => claim.to);
    const isAllowedOnce = (time: number, index: number) =>
      times.indexOf(time) === index &&
      ofHeads.some(({ spec: { schedule } }) =>
        ofHeads.some((rules) => hasRunAt({ ...rules, spec: { ...rules.spec, schedule } }, time)),
      );
    if (ofHeads.some(fits) || (hasChanged && times.every(isAllowedOnce))) continue;
    const detail = `${job.name} from ${stamp(from)} gave verdicts for [${claims.map(({ to }) => timeOfDay(to))}]`;
    yield { kind: "1: a backfill and its verdicts differ", detail };
  }
  for (const { to } of unasked)
    yield { kind: "1: a verdict without a backfill", detail: `${job.name} at ${stamp(to)}` };
}

/** Leaves out what came down a chain from a request further up. */
function entriesOf(job: JobRecord, origin: Origin): Json[] {
  return job.verdicts.entries.filter((run) => originOf(run) === origin && !run.origin);
}

/** An entry with a count names its first and its last occurrence. The others are somewhere between. */
function claimsOf(job: JobRecord, origin: Origin): Claim[] {
  return entriesOf(job, origin).flatMap((run) => {
    // A step has the times of its head's verdicts, wherever those came from.
    const isMoved = run.movedFrom && origin === "Schedule" && !isInherited(run, job);
    const { from, to } = spanOf(isMoved ? { scheduledTime: run.movedFrom } : run);
    const ends = [
      { from: to, to },
      { from, to: from },
    ];
    return Array.from({ length: countOf(run) }, (_, index) => ends[index] ?? { from, to });
  });
}

/** Pairs as many as can be paired: each time, in order, takes the claim on it that ends first. */
function match(claims: Claim[], times: number[]): { spareClaims: Claim[]; spareTimes: number[] } {
  const spareClaims = claims.toSorted((a, b) => a.to - b.to);
  const spareTimes = times.filter((time) => {
    const index = spareClaims.findIndex(({ from, to }) => from <= time && time <= to);
    if (index >= 0) spareClaims.splice(index, 1);
    return index < 0;
  });
  return { spareClaims, spareTimes };
}

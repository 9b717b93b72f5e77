// Promise 1, for backfills: each run of the range has one verdict, and nothing else has any.
import type { Entry } from "../journal.js";
import { minutesBetween, stamp, timeOfDay } from "../time.js";
import { claimsOf, match, type Claim } from "./claims.js";
import { hasRunAt, rulesDuring, type Rules } from "./days.js";
import type { Facts, Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { isBrokenAt, lineageOf, wasRelinked } from "./waves.js";

/** A backfill goes by the schedule of when it is taken. One that is cancelled or replaced may stop anywhere. */
export function* backfillsHold(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    const requests = facts.journal.all("backfill").filter((request) => request.job === job.name);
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
      const candidates = rulesFor(request, job, facts);
      if (candidates.some(fits) || fitsChangingExceptions(claims, candidates)) continue;
      const detail = `${job.name} from ${stamp(from)} gave verdicts for [${claims.map(({ to }) => timeOfDay(to))}]`;
      yield { kind: "1: a backfill and its verdicts differ", detail };
    }
    for (const { to } of unasked)
      yield { kind: "1: a verdict without a backfill", detail: `${job.name} at ${stamp(to)}` };
  }
}

/** Those of the job or of its chain's head, while the backfill may have gone on. A job without a head has no runs. */
function rulesFor({ time: from }: Entry<"backfill">, job: JobRecord, facts: Facts): Rules[] {
  const windDown = facts.journal.all("step").at(-1).time;
  const nextStatus = job.statuses.find(({ time }) => time > from)?.time ?? windDown;
  // Its next run waits until the jobs below have had the one before.
  const verdicts = [...facts.everyJob.values()]
    .flatMap((other) => other.verdicts.given)
    .filter(({ run }) => run.trigger === "Backfill");
  const to = Math.max(windDown, nextStatus, ...verdicts.map(({ time }) => time));
  const mayLackHead = isBrokenAt(job, facts, from) || wasRelinked(job, facts, from, to);
  return lineageOf(job, facts, from, to)
    .flatMap((member) => rulesDuring(member, facts, from, to))
    .filter(({ spec }) => mayLackHead || !spec.after);
}

/** Each run obeys the exceptions of its moment. So if they changed, it is enough that some allowed it. */
function fitsChangingExceptions(claims: Claim[], candidates: Rules[]): boolean {
  const exceptionsOf = ({ spec: { whenExcepted, notBefore, notAfter }, ...days }: Rules) =>
    JSON.stringify([days, whenExcepted, notBefore, notAfter]);
  const mixtures = candidates.flatMap(({ spec: { schedule } }) =>
    candidates.map((rules) => ({ ...rules, spec: { ...rules.spec, schedule } })),
  );
  const times = claims.map(({ to }) => to);
  return (
    new Set(candidates.map(exceptionsOf)).size > 1 &&
    new Set(times).size === times.length &&
    times.every((time) => mixtures.some((rules) => hasRunAt(rules, time)))
  );
}

// Promise 1: every occurrence ends in exactly one verdict.
import { timeOfDay } from "../time.js";
import { claimsOf, entriesOf, match } from "./claims.js";
import type { Facts, Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import {
  hadJobFiredByAdmission,
  hadJobMadeTwice,
  hadJobThatBypassedTheGate,
  hadJobThatCameAndWent,
  hadNeverHadItsName,
  wasRevivedByAdmission,
} from "./limits.js";
import { occurrencesOf } from "./occurrences.js";
import { countOf, spanOf } from "./verdict-log.js";

export function* oneVerdictEach(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    yield* forSchedule(job, facts);
    yield* forTriggers(job, facts);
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
    if (!possible.includes(claim.to) && hadJobFiredByAdmission(job, facts, claim)) continue;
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

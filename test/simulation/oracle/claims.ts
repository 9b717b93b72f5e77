// Pairs a job's verdicts with the times that they are for.
import type { Json } from "../journal.js";
import { originOf, type Origin } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { countOf, spanOf } from "./verdict-log.js";
import { isInherited } from "./waves.js";

/** One verdict, for some occurrence in this span. */
export interface Claim {
  from: number;
  to: number;
}

/** Leaves out what came down a chain from a request further up. */
export function entriesOf(job: JobRecord, origin: Origin): Json[] {
  return job.verdicts.entries.filter((run) => originOf(run) === origin && !run.origin);
}

/** An entry with a count names its first and its last occurrence. The others are somewhere between. */
export function claimsOf(job: JobRecord, origin: Origin): Claim[] {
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
export function match(claims: Claim[], times: number[]): { spareClaims: Claim[]; spareTimes: number[] } {
  const spareClaims = claims.toSorted((a, b) => a.to - b.to);
  const spareTimes = times.filter((time) => {
    const index = spareClaims.findIndex(({ from, to }) => from <= time && time <= to);
    if (index >= 0) spareClaims.splice(index, 1);
    return index < 0;
  });
  return { spareClaims, spareTimes };
}

import type { LookedUp } from "./observation.js";
import type { Announcement, Lookup, Write } from "./plan.js";
import type { Problem } from "./problems.js";

/** What a phase asks for, beside the changes that it returns. */
export interface Effects {
  /** While one is wanted, the phases' results are guesses, and none is stored. */
  lookups?: Lookup[];
  /** Most urgent first. One is made only once the status is stored. */
  writes?: Write[];
  /** When the phase's answer may change with no news from the cluster. Times that have passed are ignored. */
  wakeTimes?: number[];
  events?: Announcement[];
  problems?: Problem[];
}

export function combine(...all: Effects[]): Required<Effects> {
  const sum: Required<Effects> = { lookups: [], writes: [], wakeTimes: [], events: [], problems: [] };
  for (const { lookups, writes, wakeTimes, events, problems } of all) {
    if (lookups) sum.lookups.push(...lookups);
    if (writes) sum.writes.push(...writes);
    if (wakeTimes) sum.wakeTimes.push(...wakeTimes);
    if (events) sum.events.push(...events);
    if (problems) sum.problems.push(...problems);
  }
  return sum;
}

/** The look-up of those of the Jobs that this visit has not read yet, if there are any. */
export function lookUpJobs(names: string[], lookedUp: LookedUp): Lookup[] {
  const unread = names.filter((name) => !lookedUp.jobs.has(name));
  return unread.length > 0 ? [{ kind: "jobs", names: unread }] : [];
}

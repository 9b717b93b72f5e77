// Minutes of the coming day in which many CronJobs start that could as well start in another.
import { timingOf, withH } from "../calendar/spread.js";
import { counted } from "../counted.js";
import { groupBy } from "../group-by.js";
import { DAY, formatTime } from "../time.js";
import type { Finding } from "./finding.js";
import type { AuditedCronJob } from "./objects.js";
import type { CronJobTiming } from "./timing.js";

const PILE = { note: 10, warning: 50 };

export interface Timed {
  cronJob: AuditedCronJob;
  timing: CronJobTiming;
}

/** A finding for each CronJob of a pile. One that is in several counts for the biggest. */
export function findPileUps(all: Timed[], now: number): Map<AuditedCronJob, Finding> {
  const byMinute = new Map<number, Timed[][]>();
  const movable = all.filter(({ timing }) => spreadable(timing));
  for (const [ticks, group] of groupBy(movable, ({ timing }) => timing.ticks)) {
    for (const time of ticks.occurrences(now, now + DAY)) {
      const groups = byMinute.get(time) ?? [];
      groups.push(group);
      byMinute.set(time, groups);
    }
  }
  const sizeOf = (groups: Timed[][]): number => groups.reduce((sum, { length }) => sum + length, 0);
  const findings = new Map<AuditedCronJob, Finding>();
  for (const [time, groups] of [...byMinute].sort(([a, ofA], [b, ofB]) => sizeOf(ofB) - sizeOf(ofA) || a - b)) {
    const size = sizeOf(groups);
    if (size < PILE.note) break;
    const fresh = groups.flat().filter(({ cronJob }) => !findings.has(cronJob));
    if (!fresh[0]) continue;
    const finding: Finding = {
      level: size >= PILE.warning ? "warning" : "note",
      rule: "pile-up",
      message: `${counted(size, "CronJob")} start together at ${formatTime(time).slice(11, 16)} UTC, and compete for nodes and for whatever they call.`,
      fix: `Give each a minute of its own, such as "${spread(fresh[0])}" for ${fresh[0].cronJob.metadata.name}.`,
    };
    for (const { cronJob } of fresh) findings.set(cronJob, finding);
  }
  return findings;
}

function spreadable({ expression }: CronJobTiming): string | undefined {
  return expression && withH(expression.fields.join(" "));
}

/** The minute that H would give it. */
function spread({ cronJob: { metadata }, timing }: Timed): string {
  return timingOf({ metadata, spec: { schedule: spreadable(timing), timeZone: "UTC" } }).schedule;
}

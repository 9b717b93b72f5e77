// `history --by-day`. A day's row is printed only when every verdict has been counted, so none shows a part of its day.
import { dayRows, DayTally, type DayRow } from "../../../core/archive/by-day.js";
import { jobKeyOf, jobOfRows, rangeOfVerdict, type JobOfRow } from "../../../core/archive/rows.js";
import { counted } from "../../../core/counted.js";
import { formatDate } from "../../../core/policy/agenda/dates.js";
import { someOf } from "../../../core/text.js";
import { tell } from "../../output.js";
import { withProgress } from "../../progress.js";
import type { Inquiry } from "./inquiry.js";
import type { HistoryRecord } from "./record.js";

const PAGE_SIZE = 1000;

export async function* dayPages(inquiry: Inquiry, record: HistoryRecord): AsyncGenerator<DayRow[]> {
  const tallies = await withProgress("Counting the verdicts", () => count(inquiry, record));
  const late = tallies.filter(({ beginsLate, days }) => beginsLate && days.from <= days.to);
  if (late.length > 0) {
    const starts = late.map(({ job, days }) => `${inquiry.labelOf(job)} before ${formatDate(days.from)}`);
    const jobs = late.length > 1 ? `${counted(late.length, "job")}: ` : "";
    tell(`Earlier days are left out, since no verdict is known of ${jobs}${someOf(starts)}.`);
  }
  let page: DayRow[] = [];
  for (const row of dayRows(tallies)) {
    page.push(row);
    if (page.length < PAGE_SIZE) continue;
    yield page;
    page = [];
  }
  yield page;
}

async function count(inquiry: Inquiry, record: HistoryRecord): Promise<DayTally[]> {
  const tallies = new Map<string, DayTally>();
  const tallyOf = (job: JobOfRow): DayTally => {
    const tally = tallies.get(jobKeyOf(job)) ?? new DayTally(inquiry.jobOf(job), inquiry.rangeOf(job), inquiry.now);
    tallies.set(jobKeyOf(job), tally);
    return tally;
  };
  for (const job of inquiry.jobs) tallyOf(jobOfRows(job)).addPresence(inquiry.now);
  for await (const page of inquiry.narrowPages(record.verdicts(), rangeOfVerdict)) {
    for (const row of page) tallyOf(row).add(row);
  }
  for (const gap of record.gaps) tallyOf(gap).addGap(gap);

  // Empty days at the end of the range count against a deleted job that was there after it.
  const { namespace, name } = inquiry.chosen;
  const unseen = namespace && name && tallies.size === 0 ? [{ namespace, name }] : [];
  for (const job of [...unseen, ...[...tallies.values()].flatMap(({ job, endsEarly }) => (endsEarly ? job : []))]) {
    const newest = await record.verdictBefore(job, Infinity);
    if (newest) tallyOf(newest).addPresence(rangeOfVerdict(newest).to);
  }
  // Empty days at the start of the range count against a job that was there before it.
  for (const tally of tallies.values()) {
    const older = tally.beginsLate && (await record.verdictBefore(tally.job, inquiry.rangeOf(tally.job).from));
    if (older) tally.add(older);
  }
  // A job that has never run must not go unseen.
  for (const job of inquiry.jobs) {
    const tally = tallyOf(jobOfRows(job));
    if (!tally.hasVerdicts) tally.addPresence(Date.parse(job.status?.archive?.since ?? job.metadata.creationTimestamp));
  }
  return [...tallies].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, tally]) => tally);
}

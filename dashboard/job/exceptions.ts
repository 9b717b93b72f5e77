// The coming occurrences that a job's exceptions keep from running at their own time.
import { readAgenda } from "../../client/agenda.js";
import { outlookOf, type Outlook } from "../../core/coming-runs.js";
import { excepted } from "../../core/policy/agenda/outcomes.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { DAY, formatTime } from "../../core/time.js";
import type { Source } from "../source.js";
import type { ComingExceptions, Excepted } from "./views.js";

const YEAR = 366 * DAY;
const ENTRIES_SHOWN = 6;

/** The status says which days are excepted. Only their names take reading the Calendars. */
export async function comingExceptionsOf(source: Source, head: ScheduledJob, now: number): Promise<ComingExceptions> {
  const outlook = outlookOf(head, now);
  // That a job is not ready is told elsewhere on its page.
  if (!outlook || outlook.agenda.missing) return { head: head.metadata.name, entries: [], isCut: true, unread: [] };
  const { agenda: named, unread } = await readAgenda(source.client, head, source.operatorNamespace);
  const entries = exceptedIn({ ...outlook, agenda: outlook.agenda.namedBy(named) }, now);
  return {
    head: head.metadata.name,
    entries: entries.slice(0, ENTRIES_SHOWN),
    isCut: entries.length > ENTRIES_SHOWN,
    unread,
  };
}

/** Weekends would crowd out the holidays, so all occurrences of one cause share an entry. */
function exceptedIn({ agenda, moves }: Outlook, now: number): Excepted[] {
  const entries = new Map<string, Excepted>();
  for (const { times, movedFrom, outcome } of agenda.stretches(now, now + YEAR, moves)) {
    const exception = movedFrom === undefined ? undefined : agenda.exceptionAt(movedFrom);
    const message = outcome?.message ?? (exception && excepted(exception).message);
    if (!message) continue;
    const [first, last] = [movedFrom ?? times.at(0), movedFrom ?? times.at(times.length - 1)];
    const cause = `${outcome?.verdict} ${causeIn(message, agenda, first)}`;
    const movedTo = outcome ? undefined : formatTime(times.at(0));
    const entry = entries.get(cause) ?? {
      first: formatTime(first),
      count: 0,
      message,
      movedTo,
      verdict: outcome?.verdict,
    };
    entries.set(cause, { ...entry, last: formatTime(last), count: entry.count + times.length });
    if (entries.size > ENTRIES_SHOWN) break;
  }
  return [...entries.values()].sort((a, b) => a.first.localeCompare(b.first));
}

/** The days of one range have the same message, but for their dates. Days that lie apart are told apart. */
function causeIn(message: string, { terms, calendar }: Outlook["agenda"], time: number): string {
  const wallTime = time + calendar.zone.offsetAt(time);
  const range = terms.days
    .flatMap(({ ranges }) => ranges)
    .find(({ first, last }) => first <= wallTime && wallTime < last + DAY);
  return `${range?.first} ${message.replace(/\d{4}-\d\d-\d\d/g, "")}`;
}

// A job's agenda, with its Calendars looked up as the operator does it.
import { timingOf } from "../core/calendar/spread.js";
import { calendarsNamedIn } from "../core/job-options.js";
import { Agenda } from "../core/policy/agenda/agenda.js";
import type { CalendarResource } from "../core/resource/calendar.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { whyNotReady } from "../core/waits.js";
import { hasCode } from "../kube/api-error.js";
import type { Client } from "../kube/client.js";
import { calendarPaths } from "./paths.js";

export interface ReadAgenda {
  agenda: Agenda;
  /** The Calendars that the operator has and this client cannot get at. The agenda lacks their exceptions. */
  unread: string[];
}

export async function readAgenda(
  client: Client,
  job: ScheduledJob,
  releaseNamespace: () => Promise<string>,
): Promise<ReadAgenda> {
  const { except = [] } = job.spec;
  const names = [...new Set(calendarsNamedIn(job.spec))];
  const found = new Map<string, CalendarResource | undefined>();
  let shared: Promise<string> | undefined;
  for (const name of names) {
    const findIn = (namespace: string): Promise<CalendarResource | undefined> =>
      client.find(calendarPaths(namespace, name));
    try {
      const own = await findIn(job.metadata.namespace);
      found.set(name, own ?? (await findIn(await (shared ??= releaseNamespace()))));
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
    }
  }
  // If the operator lacks one too, the agenda is to say so.
  const unread = whyNotReady(job)?.reason === "CalendarMissing" ? [] : names.filter((name) => !found.get(name));
  const fields = { ...job.spec, except: except.filter(({ calendar = "" }) => !unread.includes(calendar)) };
  return { agenda: Agenda.of(timingOf(job), fields, (name) => found.get(name)?.spec), unread };
}

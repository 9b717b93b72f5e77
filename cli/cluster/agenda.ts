// A job's agenda, with its Calendars looked up as the operator does it.
import { calendarPaths } from "../../client/paths.js";
import { timingOf } from "../../core/calendar/spread.js";
import { InputError } from "../../core/errors.js";
import { INSTALLATION } from "../../core/names.js";
import { Agenda } from "../../core/policy/agenda/agenda.js";
import type { CalendarResource } from "../../core/resource/calendar.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { hasCode } from "../../kube/api-error.js";
import type { InstallationOptions } from "../options.js";
import type { Cluster } from "./cluster.js";
import { findSettings } from "./installation.js";
import { whyNotReady } from "./waits.js";

/** The agenda lacks the exceptions of the Calendars in `unread`, which the operator has and this user cannot get at. */
export async function agendaOf(
  cluster: Cluster,
  job: ScheduledJob,
  options: InstallationOptions,
): Promise<{ agenda: Agenda; unread: string[] }> {
  const { except = [] } = job.spec;
  const names = [...new Set(except.flatMap(({ calendar }) => calendar ?? []))];
  const found = new Map<string, CalendarResource | undefined>();
  let shared: Promise<string> | undefined;
  for (const name of names) {
    const findIn = (namespace: string): Promise<CalendarResource | undefined> =>
      cluster.client.find(calendarPaths(namespace, name));
    try {
      const own = await findIn(job.metadata.namespace);
      found.set(name, own ?? (await findIn(await (shared ??= releaseNamespace(cluster, options)))));
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
    }
  }
  // If the operator lacks one too, the agenda is to say so.
  const unread = whyNotReady(job)?.reason === "CalendarMissing" ? [] : names.filter((name) => !found.get(name));
  const fields = { ...job.spec, except: except.filter(({ calendar = "" }) => !unread.includes(calendar)) };
  return { agenda: Agenda.of(timingOf(job), fields, (name) => found.get(name)?.spec), unread };
}

/** A tenant may be let to read the shared Calendars, and not the settings beside them. */
async function releaseNamespace(cluster: Cluster, options: InstallationOptions): Promise<string> {
  try {
    return options.operatorNamespace ?? (await findSettings(cluster, options)).metadata.namespace ?? INSTALLATION;
  } catch (error) {
    if (hasCode(error, 403) || error instanceof InputError) return INSTALLATION;
    throw error;
  }
}

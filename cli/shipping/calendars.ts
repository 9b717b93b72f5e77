// What `apply` does about a jobs file's Calendars.
import { calendarPaths } from "../../client/paths.js";
import { InputError } from "../../core/errors.js";
import { calendarsNamedIn } from "../../core/job-options.js";
import type { CalendarResource } from "../../core/resource/calendar.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { someOf } from "../../core/text.js";
import { hasCode } from "../../kube/api-error.js";
import type { Cluster } from "../cluster/cluster.js";
import { put, remove, type Change } from "./changes.js";
import { calendarDifferences } from "./differences.js";
import { CALENDARS, describeStray, describeTakeover, ownershipOf } from "./ownership.js";
import type { Release } from "./release.js";

export interface CalendarPlan {
  /** Before the jobs, which do not run without them. */
  puts: Change[];
  /** After the jobs, which have let go of them by then. */
  removals: Change[];
  notes: string[];
  /** The names of those that the namespace has afterwards. */
  remaining: Set<string>;
}

/** @param otherJobs Those of the namespace that stay, and are not in the file. */
export async function planCalendars(
  cluster: Cluster,
  release: Release,
  otherJobs: ScheduledJob[],
  prune: boolean,
): Promise<CalendarPlan> {
  const existing = await storedCalendars(cluster, release);
  const { kept, departed, strays } = ownershipOf(existing, release, CALENDARS);
  const stored = new Map(kept.map((calendar) => [calendar.metadata.name, calendar]));
  const usersOf = ({ metadata }: CalendarResource): string[] =>
    [...release.scheduledJobs, ...otherJobs]
      .filter(({ spec }) => calendarsNamedIn(spec).includes(metadata.name))
      .map((job) => job.metadata.name);
  const pruned = prune ? departed.filter((calendar) => usersOf(calendar).length === 0) : [];
  const isLeft = (calendar: CalendarResource): boolean => !pruned.includes(calendar);
  const kind = { name: "calendar", paths: calendarPaths, differences: calendarDifferences };

  return {
    puts: release.calendars.map((calendar) => put(cluster, kind, calendar, stored.get(calendar.metadata.name))),
    removals: pruned.map((calendar) => remove(cluster, kind.paths, kind.name, calendar)),
    notes: [
      ...kept.flatMap((calendar) => describeTakeover(calendar, release) ?? []),
      ...strays.map((calendar) => describeStray(calendar, release, CALENDARS)),
      ...departed.filter(isLeft).map((calendar) => describeDeparted(calendar, usersOf(calendar))),
    ],
    remaining: new Set([...release.calendars, ...existing.filter(isLeft)].map(({ metadata }) => metadata.name)),
  };
}

/** A file without Calendars needs neither their CRD nor a right to them. */
async function storedCalendars({ client, namespace }: Cluster, { calendars }: Release): Promise<CalendarResource[]> {
  try {
    return await client.list<CalendarResource>(calendarPaths(namespace));
  } catch (error) {
    if (calendars.length === 0 && hasCode(error, 403, 404)) return [];
    if (!hasCode(error, 404)) throw error;
    throw new InputError("The file exports Calendars, and the cluster has no CRD for them. Upgrade cronward's chart.");
  }
}

function describeDeparted({ metadata }: CalendarResource, users: string[]): string {
  const fate = users.length > 0 ? `--prune leaves it while jobs name it: ${someOf(users)}.` : "--prune deletes it.";
  return `The Calendar ${metadata.name} has left the file. ${fate}`;
}

// What jobs name: their parents and their Calendars.
import { calendarsNamedIn, type JobOptions } from "../../core/job-options.js";
import { parentsOf } from "../../core/policy/chain/shape.js";
import { someOf } from "../../core/text.js";

type Referrer = { name: string; options: Pick<JobOptions, "after" | "except"> };

/**
 * A note for each parent and each Calendar that is not among the known ones. It may yet be made, or be out of our sight.
 * @param where Where we have looked.
 */
export function unknownReferences(
  jobs: Referrer[],
  known: { jobs: Set<string>; calendars: Set<string> },
  where: string,
): string[] {
  const namers = new Map<string, Set<string>>();
  for (const { name, options } of jobs) {
    const unknown = [
      ...parentsOf(options).flatMap((parent) => (known.jobs.has(parent) ? [] : `job "${parent}"`)),
      ...calendarsNamedIn(options).flatMap((days) => (known.calendars.has(days) ? [] : `Calendar "${days}"`)),
    ];
    for (const what of unknown) namers.set(what, (namers.get(what) ?? new Set<string>()).add(name));
  }
  return [...namers].map(
    ([what, names]) =>
      `Note: the ${what} is not in ${where}. Unless it is found in the cluster, these do not run: ${someOf([...names])}.`,
  );
}

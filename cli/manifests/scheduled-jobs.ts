import { InputError } from "../../core/errors.js";
import { KIND } from "../../core/names.js";
import type { FindCalendar } from "../../core/resource/calendar.js";
import { checkNotAfterItself } from "../../core/resource/parse.js";
import { Calendars } from "./calendars.js";
import { readOwnObjects } from "./own-objects.js";
import { displayName, readUserFile } from "./read-file.js";
import type { WrittenObject } from "./written.js";

/**
 * Converts each ScheduledJob of a file, and passes over other kinds. A complaint gets its file and line.
 * @param convert Can look up the file's Calendars, which have all been checked.
 * @param namespace For the objects that name none.
 */
export async function readScheduledJobs<T>(
  file: string,
  convert: (job: WrittenObject, findCalendar: FindCalendar) => T,
  namespace = "default",
): Promise<T[]> {
  const text = await readUserFile(file);
  const calendars = new Calendars(namespace);
  calendars.addAllIn(text, displayName(file));
  const converted: T[] = [];
  readOwnObjects(text, displayName(file), {
    job: (job) => {
      checkNotAfterItself(job.metadata.name, job.spec);
      converted.push(convert(job, calendars.seenFrom(job.metadata.namespace)));
    },
  });
  if (converted.length === 0) throw new InputError(`${displayName(file)} holds no ${KIND}.`);
  return converted;
}

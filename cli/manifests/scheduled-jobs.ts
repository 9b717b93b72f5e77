import { InputError } from "../../core/errors.js";
import { checkNotAfterItself } from "../../core/manifest.js";
import { KIND } from "../../core/names.js";
import type { FindCalendar } from "../../core/resource/calendar.js";
import { tell } from "../output.js";
import { isCalendar, readCalendars } from "./calendars.js";
import { locating, passedOver, readManifests, type Manifest } from "./documents.js";
import { displayName, readUserFile } from "./read-file.js";
import { writtenObjectOf, type WrittenObject } from "./written.js";

export type WrittenJob = WrittenObject;

/**
 * Converts each ScheduledJob of a file, and passes over other kinds. A complaint gets its file and line.
 * @param convert Can look up the file's Calendars, which have all been checked.
 */
export async function readScheduledJobs<T>(
  file: string,
  convert: (job: WrittenJob, findCalendar: FindCalendar) => T,
): Promise<T[]> {
  const text = await readUserFile(file);
  const calendarsFor = readCalendars(text, displayName(file));
  const read = (manifest: Manifest): T => {
    const job = writtenObjectOf(manifest);
    checkNotAfterItself(job.metadata.name, job.spec);
    return convert(job, calendarsFor(job.metadata.namespace));
  };

  const converted: T[] = [];
  for (const manifest of readManifests(text, displayName(file))) {
    if (manifest.object.kind === KIND) converted.push(locating(manifest, () => read(manifest)));
    else if (!isCalendar(manifest)) tell(passedOver(manifest));
  }
  if (converted.length === 0) throw new InputError(`${displayName(file)} holds no ${KIND}.`);
  return converted;
}

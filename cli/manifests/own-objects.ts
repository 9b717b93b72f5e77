import { KIND } from "../../core/names.js";
import { tell } from "../output.js";
import { isCalendar } from "./calendars.js";
import { locating, passedOver, readManifests, type Manifest } from "./documents.js";
import { writtenObjectOf, type WrittenObject } from "./written.js";

interface Readers {
  job: (job: WrittenObject, manifest: Manifest) => void;
  calendar?: (calendar: WrittenObject) => void;
}

/** Hands each ScheduledJob and Calendar to its reader, and passes over other kinds. A complaint gets its file and line. */
export function readOwnObjects(text: string, file: string, { job, calendar }: Readers): void {
  for (const manifest of readManifests(text, file)) {
    if (manifest.object.kind === KIND) locating(manifest, () => job(writtenObjectOf(manifest), manifest));
    else if (isCalendar(manifest)) locating(manifest, () => calendar?.(writtenObjectOf(manifest)));
    else tell(passedOver(manifest));
  }
}

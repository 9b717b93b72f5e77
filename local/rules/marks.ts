// A job's pauses and silences. They come from its manifest's annotations, and from marks: the files that `toggle` and
// `silence` leave in the state directory. A mark's end is read by the rule for an annotation's.
import { reasonAndAuthor } from "../../core/authors.js";
import { zoneOf, type Zone } from "../../core/calendar/zone.js";
import { ANNOTATIONS } from "../../core/names.js";
import type { Pause, Silence } from "../../core/resource/status.js";
import { findSilence } from "../../core/silence.js";
import { describeReason, pausesOn } from "../../core/toggle.js";
import { readUntil, type Reading } from "../../core/until.js";
import type { LocalJob } from "./job.js";
import type { Span } from "./state.js";

export interface Mark {
  path: string;
  /** When it was written. */
  since: number;
  /** As it is written, which may be no time. A plain pause has none. */
  until?: string;
  reason: string;
  by?: string;
}

/** The maps are by a job's ID. */
export interface Marks {
  pausesOfAll: Mark[];
  pauses: ReadonlyMap<string, Mark[]>;
  silences: ReadonlyMap<string, Mark>;
}

export interface LocalPause extends Omit<Pause, "level"> {
  since: number;
  /** Why its end is no time. It then holds like a plain pause. */
  complaint?: string;
}

type Subject = Pick<LocalJob, "id" | "annotations"> & { options: { timeZone?: string } };

/** Those that have not ended by `now`. */
export function pausesAmong(marks: Mark[], reading: Reading): LocalPause[] {
  return marks.flatMap(({ path, until, ...details }) => {
    const end = until === undefined ? {} : readUntil({ uid: "", annotations: { [path]: until } }, path, reading);
    return end ? { ...end, ...details } : [];
  });
}

/** Jobs may differ in their zones, so an end that lacks an offset is in UTC. */
export function pausesOfAll(marks: Pick<Marks, "pausesOfAll">, now: number): LocalPause[] {
  return marks.pausesOfAll.length > 0 ? pausesAmong(marks.pausesOfAll, { zone: zoneOf({}), now }) : [];
}

export function ownPausesOf({ id, annotations, options }: Subject, marks: Marks, now: number): LocalPause[] {
  if (!annotations && !marks.pauses.has(id)) return [];
  const reading = { zone: zoneOf(options), now };
  // Nothing tells since when an annotation has been there.
  const annotated = pausesOn("job", { uid: "", annotations }, reading).map(({ reason, until, by, complaint }) => ({
    since: 0,
    reason: describeReason(reason),
    until,
    by,
    complaint,
  }));
  return [...pausesAmong(marks.pauses.get(id) ?? [], reading), ...annotated];
}

/** Those of all jobs, and then its own. */
export function pausesOf(job: Subject, marks: Marks, now: number): LocalPause[] {
  return [...pausesOfAll(marks, now), ...ownPausesOf(job, marks, now)];
}

/** The time that a pause has covered so far. An occurrence at its very end is due. */
export function spanOf({ since, until }: LocalPause, now: number): Span {
  return { from: since, until: until ? Math.min(now, Date.parse(until) - 1) : now };
}

/** Of a marked and an annotated one, that which ends later. */
export function silenceOf(
  { id, annotations, options }: Subject,
  marks: Marks,
  now: number,
): { silence?: Silence; complaints: string[] } {
  if (!annotations && !marks.silences.has(id)) return { complaints: [] };
  const mark = marks.silences.get(id);
  const key = ANNOTATIONS.silencedUntil;
  const reading = { zone: zoneOf(options), now };
  const annotated = findSilence({ uid: "", annotations }, reading);
  if (!mark) return annotated;
  const { silence, complaints } = findSilence({ uid: "", annotations: { [key]: mark.until ?? "" } }, reading);
  const isLater = silence && silence.until > (annotated.silence?.until ?? "");
  return {
    silence: isLater ? { ...silence, reason: mark.reason || undefined, by: mark.by } : annotated.silence,
    complaints: [...annotated.complaints, ...complaints.map((text) => text.replace(key, () => mark.path))],
  };
}

/** What is wrong with the ends of a job's own pauses and silences. */
export function complaintsAbout(job: Subject, marks: Marks, now: number): string[] {
  return [...complaintsIn(ownPausesOf(job, marks, now)), ...silenceOf(job, marks, now).complaints];
}

export function complaintsIn(pauses: LocalPause[]): string[] {
  return pauses.flatMap(({ complaint }) => (complaint ? `${complaint} Until then, the pause holds.` : []));
}

/** @param name Of the job whose own pause it is. */
export function describeDisabled({ until, by, reason }: LocalPause, zone: Zone, name?: string): string {
  const scope = `${name ? ` for ${name}` : ""}${until ? ` until ${zone.show(until)}` : ""}`;
  return `Scheduling is disabled${scope}${reasonAndAuthor(reason, by)}`;
}

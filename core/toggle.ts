import { authorKeyOf, authorOf, reasonAndAuthor, type Annotated } from "./authors.js";
import { InputError } from "./errors.js";
import { unlessEmpty } from "./json.js";
import { ANNOTATIONS } from "./names.js";
import type { Disabled, Pause } from "./resource/status.js";
import { truncate } from "./text.js";
import { keysAround, readUntil, type Reading } from "./until.js";

type Annotations = Record<string, string> | undefined;

const PLAIN_KEYS = [ANNOTATIONS.disabled, ANNOTATIONS.disabledBare];
/** All that has to do with pauses. */
export const TOGGLE_KEYS = [...PLAIN_KEYS, authorKeyOf(ANNOTATIONS.disabled), ...keysAround(ANNOTATIONS.disabledUntil)];

/** The objects whose annotations can pause a job. */
export type Toggles = Partial<Record<Pause["level"], Annotated>>;

function plainKeyIn(annotations: Annotations): string | undefined {
  return PLAIN_KEYS.find((key) => !/^(false|no|off|0)$/i.test(annotations?.[key]?.trim() ?? "false"));
}

/** The value of the annotation that pauses with no end. */
export function asPlainPause(reason = "true"): string {
  if (plainKeyIn({ [ANNOTATIONS.disabled]: reason })) return reason;
  throw new InputError(`The reason "${reason}" would read as "not disabled". Say why in other words.`);
}

/** An object's pauses: the plain one, and the one that ends. One whose end is no time holds like a plain one. */
export function pausesOn(
  level: Pause["level"],
  object: Annotated,
  reading: Reading,
): (Pause & { complaint?: string })[] {
  const key = plainKeyIn(object.annotations);
  const plain = key && {
    level,
    reason: truncate(object.annotations?.[key] ?? "", 200),
    by: key === ANNOTATIONS.disabled ? authorOf(object, key, reading.areNamesVerified) : undefined,
  };
  const timed = readUntil(object, ANNOTATIONS.disabledUntil, reading);
  return [...(plain ? [plain] : []), ...(timed ? [{ level, ...timed, reason: timed.reason ?? "true" }] : [])];
}

/** The widest pause that holds for a job, with the others that do. */
export function findDisabled(toggles: Toggles, reading: Reading): { disabled?: Disabled; complaints: string[] } {
  const complaints: string[] = [];
  const [widest, ...others] = (["cluster", "namespace", "job"] as const)
    .flatMap((level) => (toggles[level] ? pausesOn(level, toggles[level], reading) : []))
    .map(({ complaint, ...pause }) => {
      if (complaint) complaints.push(`${complaint} Until then, ${subjectOf(pause)} stays paused.`);
      return pause;
    });
  return { disabled: widest && { ...widest, others: unlessEmpty(others) }, complaints };
}

export function pausesIn(disabled: Disabled | undefined): Pause[] {
  if (!disabled) return [];
  const { others = [], ...widest } = disabled;
  return [widest, ...others];
}

/** When the last of the pauses ends, if each ends by itself. */
export function resumptionOf(disabled: Disabled | undefined): string | undefined {
  const ends = pausesIn(disabled).map(({ until }) => until);
  return ends.includes(undefined) ? undefined : ends.sort().at(-1);
}

export function subjectOf({ level }: Pause): string {
  return level === "job" ? "this job" : `the ${level}`;
}

/** @param showTime Writes a time for the reader. */
export function describePause(pause: Pause, showTime = (time: string): string => time): string {
  const { until, by, reason } = pause;
  const end = until ? ` until ${showTime(until)}` : "";
  return `Scheduling is disabled for ${subjectOf(pause)}${end}${reasonAndAuthor(describeReason(reason), by)}`;
}

export function describeReason(reason: string): string {
  return /^(true)?$/i.test(reason) ? "no reason given" : reason;
}

// H, as in Jenkins: a value that is the job's own, so that jobs with one schedule do not all start together.
import { LRUCache } from "lru-cache";
import { attempt, inField, InputError } from "../errors.js";
import type { Status } from "../resource/status.js";
import { shortHash } from "../text.js";
import { Calendar, MANUAL, type Timing } from "./calendar.js";
import { linesOf, splitFields } from "./expression.js";
import { DAYS, HOURS, MINUTES, MONTHS, parseField, WEEKDAYS, type FieldKind } from "./field.js";

/** Every month has a 28th. */
const KINDS = [MINUTES, HOURS, { ...DAYS, max: 28 }, MONTHS, WEEKDAYS];
const HASHED = /^H(?:\((\w+-\w+)\))?(?:\/(\d+))?$/i;

/** Spreading would be a third of the decision that suspends a job. */
const recentlySpread = new LRUCache<string, string>({ max: 20_000 });

interface Scheduled {
  metadata: { namespace?: string; name: string };
  spec: { schedule?: string; timeZone: string; observe?: boolean };
  status?: Pick<Status, "observed">;
}

export function usesH(schedule: string): boolean {
  return /(^|[\s,])H\b/i.test(schedule);
}

/** A job's timing, with a value in place of each H. Users' schedules rest on these values, so they never change. */
export function timingOf({ metadata: { namespace = "", name }, spec, status }: Scheduled): Timing {
  if (spec.observe && status?.observed) {
    const { schedule, timeZone, anchor } = status.observed;
    return { schedule, timeZone, observed: { anchor } };
  }
  // A job that runs after others has no times of its own.
  const { schedule = MANUAL, timeZone } = spec;
  if (!usesH(schedule)) return { schedule, timeZone };
  const key = `${namespace}/${name} ${schedule}`;
  const spread = recentlySpread.get(key) ?? spreadSchedule(namespace, name, schedule);
  recentlySpread.set(key, spread);
  return { schedule: spread, timeZone };
}

function spreadSchedule(namespace: string, name: string, schedule: string): string {
  const spreadField = (text: string, index: number): string =>
    text.replace(/[^,]+/g, (term) =>
      spreadTerm(term, KINDS[index] ?? MINUTES, parseInt(shortHash([namespace, name, index], 8), 16)),
    );
  const lines = inField("schedule", () =>
    linesOf(schedule).map((line) => splitFields(line).map(spreadField).join(" ")),
  );
  return lines.join("\n");
}

/** `undefined` for a job whose schedule or zone is invalid. */
export function calendarOf(job: Scheduled): Calendar | undefined {
  const timing = attempt(() => timingOf(job));
  return timing instanceof InputError ? undefined : Calendar.tryOf(timing);
}

function spreadTerm(term: string, kind: FieldKind, hash: number): string {
  const match = HASHED.exec(term);
  if (!match) return term;
  const [, range, step] = match;
  // A range that is written out may go beyond the 28th.
  const { values } = parseField(range ?? "*", range && kind.name === DAYS.name ? DAYS : kind);
  const stride = Number(step ?? values.length);
  if (stride < 1 || stride > values.length) {
    throw new InputError(`the step in the ${kind.name} "${term}" is out of range. Use 1 to ${values.length}.`);
  }
  const chosen = values.filter((_, index) => index % stride === hash % stride);
  const isSeries = chosen.length > 2 && chosen.every((value, index) => value === (chosen[0] ?? 0) + index * stride);
  return isSeries ? `${chosen[0]}-${chosen.at(-1)}/${stride}` : chosen.join();
}

/** The schedule with H for its minute, if that would spread it and keep how often it runs. */
export function withH(schedule: string): string | undefined {
  const expressions = usesH(schedule) ? [] : (Calendar.tryOf({ schedule, timeZone: "UTC" })?.expressions ?? []);
  const [{ minutes, fields } = {}, ...others] = expressions;
  // Several lines would all get the same minute, and might become one run.
  if (!minutes || !fields || others.length > 0) return undefined;
  const step = 60 / minutes.values.length;
  const isEven = minutes.values.every((minute, index) => minute === (minutes.values[0] ?? 0) + index * step);
  return isEven && step > 1 ? [step === 60 ? "H" : `H/${step}`, ...fields.slice(1)].join(" ") : undefined;
}

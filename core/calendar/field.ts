import { InputError } from "../errors.js";

export interface FieldKind {
  name: string;
  min: number;
  max: number;
  /** Names for the values, from `min` on. */
  names?: string[];
  /** `max + 1` may be written for `min`, as 7 is for Sunday. */
  wraps?: boolean;
}

export const MINUTES: FieldKind = { name: "minute", min: 0, max: 59 };
export const HOURS: FieldKind = { name: "hour", min: 0, max: 23 };
export const DAYS: FieldKind = { name: "day of the month", min: 1, max: 31 };
export const MONTHS: FieldKind = {
  name: "month",
  min: 1,
  max: 12,
  names: ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
export const WEEKDAYS: FieldKind = {
  name: "weekday",
  min: 0,
  max: 6,
  names: ["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
  wraps: true,
};

export interface Field {
  /** Ascending, each once. */
  values: number[];
  /** Written as `*` or `?`. Two day fields must both match if either is, and otherwise one is enough. */
  star: boolean;
  /** Kubernetes reads it as it is written. */
  isNative: boolean;
}

/** Expands one field of a cron expression by the rules of Kubernetes' cron library, and lets ranges wrap. */
export function parseField(text: string, kind: FieldKind): Field {
  const terms = text.split(",").map((term) => parseTerm(term, kind));
  return {
    values: ascending(terms.flatMap((term) => term.values)),
    isNative: terms.every((term) => term.isNative),
    star: terms.some((term) => term.star),
  };
}

/** A field as any cron program reads it: * or its values. */
export function listed({ star, values }: Field): string {
  return star ? "*" : values.join();
}

export function ascending(values: number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

function parseTerm(term: string, kind: FieldKind): Field {
  const { any, first, last, step } =
    /^(?:(?<any>[*?])|(?<first>\w+)(?:-(?<last>\w+))?)(?:\/(?<step>\d+))?$/.exec(term)?.groups ?? {};
  if (!any && !first) {
    throw new InputError(`"${term}" is not a valid ${kind.name}. Write a value, a range (1-5), a step (*/2) or *.`);
  }
  const stride = Number(step ?? 1);
  if (stride < 1 || stride > 9999) {
    throw new InputError(`the step in the ${kind.name} "${term}" is out of range. Use 1 to ${kind.max}.`);
  }
  const from = first ? parseValue(first, kind) : kind.min;
  // Like *, a step after one value goes on to the end of the field.
  const impliedEnd = any || step ? Math.max(from, kind.max) : from;
  const to = last ? parseValue(last, kind) : impliedEnd;
  const size = kind.max - kind.min + 1;

  const values: number[] = [];
  for (let value = from; value <= (to < from ? to + size : to); value += stride) {
    values.push(kind.min + ((value - kind.min) % size));
  }
  return { values, star: Boolean(any) && stride === 1, isNative: from <= to && to <= kind.max };
}

export function parseValue(text: string, { name, min, max, names = [], wraps }: FieldKind): number {
  const index = names.indexOf(text.toLowerCase());
  if (index >= 0) return min + index;
  const value = /^\d+$/.test(text) ? Number(text) : NaN;
  if (value >= min && value <= (wraps ? max + 1 : max)) return value;
  const byName = names.length > 0 ? ` or ${names[0]} to ${names.at(-1)}` : "";
  throw new InputError(`${name} ${text} does not exist. Use ${min} to ${max}${byName}.`);
}

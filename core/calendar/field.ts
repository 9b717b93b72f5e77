import { InputError } from "../errors.js";

export interface FieldKind {
  name: string;
  min: number;
  max: number;
  /** Names for the values, from `min` on. */
  names?: string[];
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
};

export interface Field {
  /** Ascending, each once. */
  values: number[];
  /** Written as `*` or `?`. Two day fields must both match if either is, and otherwise one is enough. */
  star: boolean;
}

/** Expands one field of a cron expression by the rules of Kubernetes' cron library. */
export function parseField(text: string, kind: FieldKind): Field {
  const terms = text.split(",").map((term) => parseTerm(term, kind));
  return {
    values: [...new Set(terms.flatMap((term) => term.values))].sort((a, b) => a - b),
    star: terms.some((term) => term.star),
  };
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
  const to = last ? parseValue(last, kind) : any || step ? kind.max : from;
  if (from > to) throw new InputError(`the ${kind.name} range "${term}" runs backwards. Put the lower value first.`);

  const values: number[] = [];
  for (let value = from; value <= to; value += stride) values.push(value);
  return { values, star: Boolean(any) && stride === 1 };
}

function parseValue(text: string, { name, min, max, names = [] }: FieldKind): number {
  const index = names.indexOf(text.toLowerCase());
  const value = index >= 0 ? min + index : /^\d+$/.test(text) ? Number(text) : NaN;
  if (value >= min && value <= max) return value;
  const byName = names.length > 0 ? ` or ${names[0]} to ${names.at(-1)}` : "";
  throw new InputError(`${name} ${text} does not exist. Use ${min} to ${max}${byName}.`);
}

// A step counts within its field and then starts afresh, so */90 in the minutes does not mean every 90 minutes.
import { DAYS, HOURS, MINUTES, MONTHS, parseField, parseValue, WEEKDAYS, type FieldKind } from "./field.js";

interface Cycle {
  kind: FieldKind;
  unit: string;
  whole: string;
}

export interface UnevenStep extends Cycle {
  step: number;
  values: number[];
}

const CYCLES: Cycle[] = [
  { kind: MINUTES, unit: "minute", whole: "hour" },
  { kind: HOURS, unit: "hour", whole: "day" },
  { kind: DAYS, unit: "day", whole: "month" },
  { kind: MONTHS, unit: "month", whole: "year" },
  { kind: WEEKDAYS, unit: "day", whole: "week" },
];

const TERM = /[^+,]+/g;

/** The steps in five valid fields whose gaps are not all as long as they say. */
export function unevenStepsIn(fields: string[]): UnevenStep[] {
  return CYCLES.flatMap((cycle, index) =>
    (fields[index]?.match(TERM) ?? []).flatMap((term) => uneven(term, cycle) ?? []),
  );
}

/** The same fields, with its values in place of each uneven step. */
export function withStepsListed(fields: string[]): string[] {
  return CYCLES.map((cycle, index) =>
    (fields[index] ?? "").replace(TERM, (term) => uneven(term, cycle)?.values.join() ?? term),
  );
}

export function describeStep({ kind, unit, whole, step, values }: UnevenStep): string {
  const afresh = `It starts afresh each ${whole}`;
  return values.length === 1
    ? `A step of ${step} ${unit}s never gets to a second value. ${afresh}, so it means just ${kind.name} ${values[0]}.`
    : `A step of ${step} ${unit}s does not divide the ${whole}. ${afresh}, so not every gap is that long.`;
}

function uneven(term: string, cycle: Cycle): UnevenStep | undefined {
  const [, first, last, stride] = /^(?:[*?]|(\w+)(?:-(\w+))?)\/(\d+)$/.exec(term) ?? [];
  const { kind } = cycle;
  const step = Number(stride ?? 1);
  const size = kind.max - kind.min + 1;
  if (step === 1) return undefined;
  const { values } = parseField(term, kind);
  // Months differ in length, so no step divides them all.
  const divides = size % step === 0 && kind !== DAYS;
  if (divides && values.length === size / step) return undefined;
  // A range that stops early is meant to leave a gap.
  const stopsEarly =
    first && last && (parseValue(first, kind) - kind.min >= step || parseValue(last, kind) + step <= kind.max);
  return values.length > 1 && (divides || stopsEarly) ? undefined : { ...cycle, step, values };
}

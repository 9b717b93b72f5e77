// What an apply changes in a ScheduledJob or a Calendar, field by field.
import { isObject, isSameJson } from "../../core/json.js";
import type { ObjectMeta } from "../../core/kubernetes.js";
import type { CalendarResource } from "../../core/resource/calendar.js";
import { truncate } from "../../core/text.js";

/** A jobs file may fill these from the environment, and a dry run's output often lands in a CI log. */
const MAY_HOLD_SECRETS = ["env", "payload", "command", "args"];

type Written = { metadata: ObjectMeta; spec?: object };

/** One line for each field, such as `spec.retries: 0 -> 2`. */
export function differences(before: Written, after: Written): string[] {
  const written = ({ metadata: { labels = {}, annotations = {} }, spec }: Written): object => ({
    metadata: { labels, annotations },
    spec,
  });
  return differencesAt([], written(before), written(after));
}

/** Days are told by what they are, not by their place: one new day would shift all the rest. */
export function calendarDifferences(before: CalendarResource, after: CalendarResource): string[] {
  const daysOf = ({ spec }: CalendarResource): Set<string> =>
    new Set(
      spec.days.map(({ date, to, name }) => [date, to && `to ${to}`, name && shown(name)].filter(Boolean).join(" ")),
    );
  const old = daysOf(before);
  const fresh = daysOf(after);
  const days = [
    ...[...old].filter((day) => !fresh.has(day)).map((day) => `spec.days: removed ${day}`),
    ...[...fresh].filter((day) => !old.has(day)).map((day) => `spec.days: added ${day}`),
  ];
  if (days.length === 0 && !isSameJson(before.spec, after.spec))
    days.push("spec.days: the same days, listed another way");
  return [...differences({ metadata: before.metadata }, { metadata: after.metadata }), ...days];
}

function differencesAt(path: string[], before: unknown, after: unknown): string[] {
  if (isSameJson(before, after)) return [];
  const isSecret = path.some((key) => MAY_HOLD_SECRETS.includes(key));
  // What may be secret can lie at any depth, so only plain values and lists of them are ever shown.
  const keys = [before, after].some(isNested) ? Object.keys({ ...membersOf(before), ...membersOf(after) }) : [];
  const inner = keys.flatMap((key) => differencesAt([...path, key], membersOf(before)[key], membersOf(after)[key]));
  if (inner.length > 0) return inner;

  return [`${path.join(".")}: ${isSecret ? kindOfChange(before, after) : `${shown(before)} -> ${shown(after)}`}`];
}

function kindOfChange(before: unknown, after: unknown): string {
  if (before === undefined) return "added";
  return after === undefined ? "removed" : "changed";
}

function isNested(value: unknown): boolean {
  return isObject(value) || (Array.isArray(value) && value.some(isNested));
}

function membersOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" ? { ...value } : {};
}

function shown(value: unknown): string {
  return value === undefined ? "(none)" : truncate(JSON.stringify(value), 200);
}

// What an apply changes in a ScheduledJob, field by field.
import { isObject, isSameJson } from "../../core/json.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { truncate } from "../../core/text.js";

/** A jobs file may fill these from the environment, and a dry run's output often lands in a CI log. */
const MAY_HOLD_SECRETS = ["env", "payload", "command", "args"];

/** One line for each field, such as `spec.retries: 0 -> 2`. */
export function differences(before: ScheduledJob, after: ScheduledJob): string[] {
  const written = ({ metadata: { labels = {}, annotations = {} }, spec }: ScheduledJob): object => ({
    metadata: { labels, annotations },
    spec,
  });
  return differencesAt([], written(before), written(after));
}

function differencesAt(path: string[], before: unknown, after: unknown): string[] {
  if (isSameJson(before, after)) return [];
  const isSecret = path.some((key) => MAY_HOLD_SECRETS.includes(key));
  // What may be secret can lie at any depth, so only plain values and lists of them are ever shown.
  const keys = [before, after].some(isNested) ? Object.keys({ ...membersOf(before), ...membersOf(after) }) : [];
  const inner = keys.flatMap((key) => differencesAt([...path, key], membersOf(before)[key], membersOf(after)[key]));
  if (inner.length > 0) return inner;
  const outcome = before === undefined ? "added" : after === undefined ? "removed" : "changed";
  return [`${path.join(".")}: ${isSecret ? outcome : `${shown(before)} -> ${shown(after)}`}`];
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

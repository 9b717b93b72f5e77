// Stored objects are frozen, so the server, the caches and the journal share them without copying.
import type { Json } from "../journal.js";

function isObject(value: Json): boolean {
  return typeof value === "object" && value !== null;
}

/** A frozen copy with what would survive the wire. Parts that are frozen already are kept. */
export function frozen(value: Json): Json {
  if (!isObject(value) || Object.isFrozen(value)) return value;
  if (Array.isArray(value)) return Object.freeze(value.map(frozen));
  const copy = {};
  for (const key in value) if (value[key] !== undefined && value[key] !== null) copy[key] = frozen(value[key]);
  return Object.freeze(copy);
}

/** A JSON merge patch. What it removes is left as null, for `frozen` to drop. */
export function merge(target: Json, patch: Json): Json {
  if (!isObject(patch) || Array.isArray(patch)) return patch;
  const merged = { ...target };
  for (const key in patch) if (patch[key] !== undefined) merged[key] = merge(merged[key], patch[key]);
  return merged;
}

export function isEqual(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!isEqual(a[key], b[key])) return false;
  for (const key in b) if (b[key] !== undefined && !(key in a)) return false;
  return true;
}

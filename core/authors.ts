// Who asked for an action. Beside the action's annotation, ACTION-by holds the name, the object's UID and the action's
// value, and counts only while both match. The chart's admission policy lets nobody make them match under another's
// name. No object has its UID before it exists, so a name that is there at creation counts for nothing.
import type { StoredMeta } from "./kubernetes.js";
import { truncate } from "./text.js";

export type Annotated = Pick<StoredMeta, "uid" | "annotations">;

export const authorKeyOf = (key: string): string => `${key}-by`;
export const reasonKeyOf = (key: string): string => `${key}-reason`;

export function signature(name: string, uid: string, value: string): string {
  return `${name}@uid:${uid}=${value}`;
}

/** @param isVerified The cluster has the admission policy. Without it, anyone can write any name. */
export function authorOf({ uid, annotations = {} }: Annotated, key: string, isVerified = false): string | undefined {
  const [value, claim] = [annotations[key], annotations[authorKeyOf(key)]];
  if (value === undefined || claim === undefined) return undefined;
  const suffix = signature("", uid, value);
  if (!claim.endsWith(suffix) || claim === suffix) return undefined;
  const name = truncate(claim.slice(0, -suffix.length), 200);
  return isVerified ? name : `${name} (unverified)`;
}

/** To follow a verb: "stopped" and " by alice". */
export function byWhom(author: string | undefined): string {
  return author ? ` by ${author}` : "";
}

/** The end of a sentence about a pause or a silence. */
export function reasonAndAuthor(reason: string | undefined, author: string | undefined): string {
  const credit = author ? ` (by ${author})` : "";
  return reason ? `: ${reason}${credit}` : `${credit}.`;
}

/** As a merge patch has them: `null` removes one. */
export type AnnotationChanges = Record<string, string | null>;

export function removing(keys: string[]): AnnotationChanges {
  return Object.fromEntries(keys.map((key) => [key, null]));
}

/** The action's annotation, and the one that names its author. Without a name, that of an earlier action is removed. */
export function signed(name: string | undefined, uid: string, key: string, value: string): AnnotationChanges {
  return { [key]: value, [authorKeyOf(key)]: name ? signature(name, uid, value) : null };
}

import { ANNOTATIONS } from "./names.js";
import { truncate } from "./text.js";

type Annotations = Record<string, string> | undefined;

export interface Disabled {
  level: "cluster" | "namespace" | "job";
  /** The annotation's value. */
  reason: string;
}

export const TOGGLE_KEYS = [ANNOTATIONS.disabled, ANNOTATIONS.disabledBare];

/** Why these annotations disable scheduling, if they do. */
export function disabledReason(annotations: Annotations): string | undefined {
  return TOGGLE_KEYS.map((key) => annotations?.[key]).find(
    (value) => value !== undefined && !/^(false|no|off|0)$/i.test(value.trim()),
  );
}

/** The widest level that disables a job. */
export function findDisabled(levels: Record<Disabled["level"], Annotations>): Disabled | undefined {
  for (const level of ["cluster", "namespace", "job"] as const) {
    const reason = disabledReason(levels[level]);
    if (reason !== undefined) return { level, reason: truncate(reason, 200) };
  }
  return undefined;
}

export function describeDisabled({ level, reason }: Disabled): string {
  return `Scheduling is disabled for ${level === "job" ? "this job" : `the ${level}`}: ${describeReason(reason)}`;
}

export function describeReason(reason: string): string {
  return /^(true)?$/i.test(reason) ? "no reason given" : reason;
}

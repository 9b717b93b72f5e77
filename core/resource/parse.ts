import type { z } from "zod";
import { InputError } from "../errors.js";
import { resourceNameOf } from "../job-options.js";
import { isObject } from "../json.js";
import { NOT_AFTER_ITSELF, SPEC_RULES } from "./rules.js";
import { specSchema, type Spec } from "./spec.js";

/** Checks a spec as the API server would, and fills in its defaults. */
export function parseSpec(input: unknown): Spec {
  const { data: spec, error } = specSchema.safeParse(input, { reportInput: true });
  if (!spec) throw new InputError(describeIssues(error));
  const broken = SPEC_RULES.find(({ holds }) => !holds(spec));
  if (broken)
    throw new InputError(broken.requires ? `${broken.requires}: it is required: ${broken.message}` : broken.message);
  return spec;
}

/** For a spec as it was written. */
export function checkNotAfterItself(name: string, spec: unknown): void {
  const parents: unknown[] = isObject(spec) && Array.isArray(spec.after) ? spec.after : [];
  if (parents.some((parent) => resourceNameOf(String(parent)) === name))
    throw new InputError(`spec.after: ${NOT_AFTER_ITSELF.message}`);
}

/** For an error from a parse with `reportInput`. */
export function describeIssues({ issues }: z.ZodError, kind = "ScheduledJob"): string {
  const problems = issues.map((issue) => {
    if (issue.code === "unrecognized_keys") {
      return `${issue.keys.map((key) => [...issue.path, key].join(".")).join(", ")}: a ${kind} has no such field`;
    }
    return `${issue.path.join(".") || "spec"}: ${issue.input === undefined ? "it is required" : issue.message}`;
  });
  return problems.join("; ");
}

import { inField } from "../../core/errors.js";
import { resourceNameOf, type JobDescription } from "../../core/job-options.js";
import { checkedManifest } from "../../core/manifest.js";
import type { SpecInput } from "../../core/resource/spec.js";

/** A job's spec, which has passed every check that the operator makes without a cluster. */
export function specOf({ name, options }: JobDescription, code: Pick<SpecInput, "bundle" | "image">): SpecInput {
  // A job that names its own image brings its code in that.
  const spec = { job: name, ...(options.image ? {} : code), ...options };
  inField(`Job "${name}"`, () => checkedManifest({ name: resourceNameOf(name) }, spec));
  return spec;
}

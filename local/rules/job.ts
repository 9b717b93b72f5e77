import { Calendar } from "../../core/calendar/calendar.js";
import { timingOf } from "../../core/calendar/spread.js";
import { inField } from "../../core/errors.js";
import { lockKeyOf, resourceNameOf, type JobDescription, type JobOptions } from "../../core/job-options.js";
import { checkSize } from "../../core/resource/limits.js";
import { parseSpec } from "../../core/resource/parse.js";
import type { Spec } from "../../core/resource/spec.js";

const CLUSTER_OPTIONS = [
  "image",
  "envFrom",
  "resources",
  "serviceAccountName",
  "podTemplate",
  "pendingTimeoutSeconds",
] satisfies (keyof JobOptions)[];

/** A job of a jobs file, checked and with its defaults filled in. */
export interface LocalJob {
  name: string;
  /** Its name in the state and in run IDs, which a change from underscores to hyphens does not alter. */
  id: string;
  options: Spec;
  calendar: Calendar;
  /** Absent when its runs may overlap. */
  lockKey?: string;
  environment: Record<string, string>;
  /** The options that it sets and that only a cluster can honour. */
  ignored: string[];
}

export function localJobOf({ name, options: given }: JobDescription): LocalJob {
  return inField(`job ${name}`, () => {
    const id = resourceNameOf(name);
    const spec = parseSpec({ job: name, ...given });
    checkSize(spec);
    const options = { ...spec, ...timingOf({ metadata: { name: id }, spec }) };
    const { env = [] } = options;
    const literals = env.filter(({ valueFrom }) => !valueFrom);
    return {
      name,
      id,
      options,
      calendar: Calendar.of(options),
      lockKey: options.lock ? lockKeyOf(id, options) : undefined,
      environment: Object.fromEntries(literals.map(({ name, value = "" }) => [name, value])),
      ignored: [
        ...CLUSTER_OPTIONS.filter((option) => given[option] !== undefined),
        ...Object.keys(given.alerts ?? {})
          .filter((field) => field !== "includeLog")
          .map((field) => `alerts.${field}`),
        ...env.filter(({ valueFrom }) => valueFrom).map(({ name }) => `the valueFrom of ${name}`),
      ],
    };
  });
}

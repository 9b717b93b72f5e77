import { Calendar, type Timing } from "../../core/calendar/calendar.js";
import { timingOf } from "../../core/calendar/spread.js";
import { inField, InputError } from "../../core/errors.js";
import { lockKeyOf, resourceNameOf, type JobDescription } from "../../core/job-options.js";
import { isObserved } from "../../core/observing.js";
import { Agenda } from "../../core/policy/agenda/agenda.js";
import { checkSize } from "../../core/resource/limits.js";
import { checkNotAfterItself, parseSpec } from "../../core/resource/parse.js";
import type { Spec, SpecInput } from "../../core/resource/spec.js";
import { HTTP_JOB } from "../../core/runner-contract.js";
import type { JobOutline } from "./state.js";

const CLUSTER_OPTIONS = [
  "image",
  "envFrom",
  "resources",
  "serviceAccountName",
  "podTemplate",
  "pendingTimeoutSeconds",
] satisfies (keyof Spec)[];

const KEPT_JOBS = ["successes", "failures"] as const;

/** A job of a jobs file, checked and with its defaults filled in. */
export interface LocalJob {
  name: string;
  /** Its name in the state and in run IDs, which a change from underscores to hyphens does not alter. */
  id: string;
  /** With a value in place of each H. A job with parents has the schedule `manual`. */
  options: Spec & Timing;
  /** Its schedule alone. */
  calendar: Calendar;
  /** With its exceptions and bounds. It has its Calendars once the job is linked. */
  agenda: Agenda;
  /** Of a job with parents: the ID of its chain's head, whose zone it has, and how many jobs are above it. */
  head?: string;
  depth?: number;
  /** What is wrong with its chain. */
  chainFault?: string;
  /** Absent when its runs may overlap. */
  lockKey?: string;
  /** Those of its manifest, which may pause or silence it. */
  annotations?: Record<string, string>;
  /** The options that it sets and that only a cluster can honour. */
  ignored: string[];
}

interface Metadata {
  name: string;
  annotations?: Record<string, string>;
}

/** Whether it is written as code, and not as a manifest. */
export function isCode({ options: { job } }: LocalJob): boolean {
  return job !== undefined && job !== HTTP_JOB;
}

export function outlineOf({ name, options }: LocalJob): Omit<JobOutline, "id"> {
  const { catchUp, email, emailOnFailure, alerts, keep, timeZone } = options;
  return { name, options: { catchUp, email, emailOnFailure, alerts, keep, timeZone } };
}

export function localJobOf({ name, options }: JobDescription): LocalJob {
  return inField(`job ${name}`, () => checked({ name }, { job: name, ...options }));
}

export function localJobOfManifest({ metadata, spec }: { metadata: Metadata; spec: unknown }): LocalJob {
  const job = checked(metadata, spec);
  const { job: handler, command, script } = job.options;
  if (isCode(job)) {
    throw new InputError(
      `job: only "${HTTP_JOB}" is built in. To run "${handler}", give --jobs the file with its code.`,
    );
  }
  if (!(handler ?? command ?? script)) {
    throw new InputError(`spec: local mode runs no containers. Set command, script or job: ${HTTP_JOB}.`);
  }
  return job;
}

function checked({ name, annotations }: Metadata, given: unknown): LocalJob {
  const id = resourceNameOf(name);
  checkNotAfterItself(id, given);
  const spec = parseSpec(given);
  if (isObserved({ spec }))
    throw new InputError(
      "observe: local mode has no CronJob to observe. Apply this job to a cluster, or take it out of the file.",
    );
  checkSize(spec);
  const options = { ...spec, ...timingOf({ metadata: { name: id }, spec }) };
  return {
    name,
    id,
    options,
    calendar: Calendar.of(options),
    agenda: Agenda.of(options, options, () => undefined),
    lockKey: options.lock ? lockKeyOf(id, options) : undefined,
    annotations,
    ignored: [
      ...CLUSTER_OPTIONS.filter((option) => (given as SpecInput)[option] !== undefined),
      ...KEPT_JOBS.filter((kind) => (given as SpecInput).keep?.[kind] !== undefined).map((kind) => `keep.${kind}`),
      ...(options.env ?? []).filter(({ valueFrom }) => valueFrom).map(({ name }) => `the valueFrom of ${name}`),
    ],
  };
}

// The end of a pause or a silence, for jobs that may each have another zone.
import { zoneOfJob, type Zoned } from "../../core/job-timing.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { formatTime } from "../../core/time.js";
import { endFrom } from "../ends.js";
import type { EndOptions } from "../options.js";

export interface Ends {
  of: (job: ScheduledJob) => number;
  /** One annotation that gives each job its end. */
  forAll: string;
  shown: string;
  /** Whether the status has this end, or it has come already. */
  isMet: (job: ScheduledJob, until: string | undefined) => boolean;
}

/** Throws an InputError if the end has passed for any job. */
export function endsFor(jobs: ScheduledJob[], options: EndOptions): Ends {
  const now = Date.now();
  const of = (job: Zoned): number => endFrom(options, zoneOfJob(job), now) ?? Infinity;
  const [first = { spec: {} }] = jobs;
  const isMet: Ends["isMet"] = (job, until) => until === formatTime(of(job)) || Date.now() >= of(job);
  if (jobs.map(of).every((end) => end === of(first))) {
    const isOneZone = jobs.every((job) => zoneOfJob(job) === zoneOfJob(first));
    return {
      of,
      isMet,
      forAll: formatTime(of(first)),
      shown: zoneOfJob(isOneZone ? first : { spec: {} }).show(of(first)),
    };
  }
  // The ends differ, so --until has no offset. It is passed on so, and the operator reads it in each job's zone.
  const asUtc = formatTime(options.until?.asUtc ?? now);
  const wallTime = options.until?.form === "date" ? asUtc.slice(0, "YYYY-MM-DD".length) : asUtc.replace(/Z$/, "");
  return { of, isMet, forAll: wallTime, shown: `${wallTime} in each job's zone` };
}

// A jobs file's jobs and Calendars, checked as far as that goes without a cluster.
import { timingOf } from "../../core/calendar/spread.js";
import { inField } from "../../core/errors.js";
import { resourceNameOf, type JobDescription } from "../../core/job-options.js";
import { Agenda } from "../../core/policy/agenda/agenda.js";
import { parseCalendarSpec } from "../../core/policy/agenda/dates.js";
import type { CalendarSpec } from "../../core/resource/calendar.js";
import { parseSpec } from "../../core/resource/parse.js";
import { describeExports } from "../../runner/jobs-file/describe.js";
import { parentsFirst } from "../partial-chains.js";
import { withProgress } from "../progress.js";
import { unknownReferences } from "./references.js";
import { specOf } from "./specs.js";

export interface Contents {
  /** Each comes after its parents. */
  jobs: JobDescription[];
  /** By their names in Kubernetes. */
  calendars: Map<string, CalendarSpec>;
}

export async function readContents(file: string): Promise<Contents> {
  const exported = await withProgress(`Reading ${file}`, () => describeExports(file));
  const calendars = new Map(
    exported.calendars.map(({ name, spec }) => [
      resourceNameOf(name),
      inField(`Calendar "${name}"`, () => parseCalendarSpec(spec)),
    ]),
  );
  for (const job of exported.jobs) checkJob(job, calendars);
  return { jobs: inChainOrder(exported.jobs), calendars };
}

function checkJob(job: JobDescription, calendars: Contents["calendars"]): void {
  const spec = parseSpec(specOf(job, { bundle: "bundle" }));
  const timing = timingOf({ metadata: { name: resourceNameOf(job.name) }, spec });
  inField(`Job "${job.name}"`, () => Agenda.of(timing, spec, (name) => calendars.get(name)).check(Date.now()));
}

/** For a command that does not look at the cluster. */
export function notesOn({ jobs, calendars }: Contents): string[] {
  const known = { jobs: new Set(jobs.map(({ name }) => resourceNameOf(name))), calendars: new Set(calendars.keys()) };
  return unknownReferences(jobs, known, "the file");
}

/** Throws an InputError for a cycle, or for two heads. A parent that is not in the file may be in the cluster. */
export function inChainOrder(jobs: JobDescription[]): JobDescription[] {
  return parentsFirst(jobs.map((job) => ({ name: job.name, spec: job.options, job }))).map(({ job }) => job);
}

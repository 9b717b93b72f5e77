// What a job takes from the rest of its file: its place in a chain, and its Calendars.
import { attempt, InputError } from "../../core/errors.js";
import { groupBy } from "../../core/group-by.js";
import { resourceNameOf, type CalendarDescription } from "../../core/job-options.js";
import { Agenda } from "../../core/policy/agenda/agenda.js";
import { parseCalendarSpec } from "../../core/policy/agenda/dates.js";
import { descendantsOf, parentsOf, placeInChain, type Find, type Link } from "../../core/policy/chain/shape.js";
import type { CalendarSpec, FindCalendar } from "../../core/resource/calendar.js";
import type { Condition } from "../../core/resource/status.js";
import type { LocalJob } from "./job.js";

type JobLink = Link & { job: LocalJob };

/** A fault here leaves the jobs that it concerns not ready, and the others as they are. */
export function linkJobs(jobs: LocalJob[], calendars: CalendarDescription[] = []): LocalJob[] {
  const links = new Map(jobs.map((job) => [job.id, linkOf(job)]));
  const byName = groupBy(calendars, ({ name }) => resourceNameOf(name));
  const read = new Map([...byName].map(([name, namesakes]) => [name, attempt(() => theCalendarOf(namesakes))]));
  return jobs.map((job) =>
    job.options.after
      ? asStep(job, (id) => links.get(id))
      : withCalendars(job, (name) => read.get(resourceNameOf(name))),
  );
}

/** Why the job is not ready. */
export function problemOf(
  { agenda, chainFault }: LocalJob,
  now: number,
): Pick<Condition, "reason" | "message"> | undefined {
  if (chainFault) return { reason: "ChainBroken", message: `spec.${chainFault}` };
  if (agenda.hasEnded(now)) return undefined;
  if (agenda.missing) return { reason: "CalendarMissing", message: `spec.${agenda.missing}` };
  // An agenda can become invalid just by time passing, so this must not refuse the whole file.
  const error = attempt(() => agenda.check(now));
  return error instanceof InputError ? { reason: "InvalidSpec", message: `spec.${error.message}` } : undefined;
}

/** The job whose occurrences it has: itself, unless it is a step of a sound chain. */
export function headOf(job: LocalJob, jobs: LocalJob[]): LocalJob {
  return (job.head === undefined ? undefined : jobs.find(({ id }) => id === job.head)) ?? job;
}

/** The jobs that run after it, directly or not, nearest first. */
export function jobsBelow(job: LocalJob, jobs: LocalJob[]): LocalJob[] {
  const children = childrenByParent(jobs);
  return descendantsOf(linkOf(job), (id) => children.get(id)?.map(linkOf) ?? []).map((link) => link.job);
}

export function childrenByParent(jobs: LocalJob[]): Map<string, LocalJob[]> {
  const links = jobs.flatMap((job) => parentsOf(job.options).map((parent) => ({ parent, job })));
  return new Map([...groupBy(links, ({ parent }) => parent)].map(([id, own]) => [id, own.map(({ job }) => job)]));
}

function linkOf(job: LocalJob): JobLink {
  return { name: job.id, spec: job.options, job };
}

function asStep(job: LocalJob, find: Find<JobLink>): LocalJob {
  const { head, ancestors, fault } = placeInChain(linkOf(job), find);
  const options = { ...job.options, timeZone: (head?.job ?? job).options.timeZone };
  const agenda = Agenda.noted(options, undefined);
  const place = { head: head?.name, depth: ancestors.length, chainFault: fault?.message };
  return { ...job, options, agenda, calendar: agenda.calendar, ...place };
}

function theCalendarOf([{ spec }, second]: [CalendarDescription, ...CalendarDescription[]]): CalendarSpec {
  if (second)
    throw new InputError("metadata.name: another has this name, and local mode has no namespaces. Rename one.");
  return parseCalendarSpec(spec);
}

function withCalendars(job: LocalJob, find: Find<CalendarSpec | InputError>): LocalJob {
  const { options } = job;
  if (!options.except) return job;
  const findSound: FindCalendar = (name) => {
    const found = find(name);
    return found instanceof InputError ? undefined : found;
  };
  const agenda = Agenda.of(options, options, findSound);
  const [missing] = options.except.flatMap(({ calendar }, index) => {
    const found = calendar === undefined ? undefined : find(calendar);
    return found instanceof InputError
      ? `except.${index}.calendar: the Calendar "${calendar}" is invalid: ${found.message}`
      : [];
  });
  // It counts as missing, but the message has the true cause.
  return { ...job, agenda: missing ? Agenda.noted(options, { ...agenda.note(0), missing }) : agenda };
}

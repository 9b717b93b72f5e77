// Where the coming 24 hours are crowded, and what H would do about it.
import { MANUAL } from "./calendar/calendar.js";
import { withH } from "./calendar/spread.js";
import { comingRuns, outlookOf, type Outlook } from "./coming-runs.js";
import { scheduleOf, timeZoneOf } from "./job-timing.js";
import { isObserved } from "./observing.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";
import { DAY, floorTo, MINUTE } from "./time.js";

export interface DayAhead {
  /** The first minute. */
  from: number;
  /** How many runs start in each minute. */
  starts: number[];
  /** Of those, how many H would move. */
  spreadable: number[];
  /** The busiest minute's starts if every such job used H. */
  peakWithH: number;
  /** Largest first. Each job that shares a minute with another is in just one of them. */
  piles: Pile[];
}

/** Jobs that start together, and equally often. So those that run hourly do not crowd every pile of the day. */
export interface Pile {
  /** When all of them start. */
  times: number[];
  /** The busiest of those minutes, and its starts with those of other piles. */
  busiest: { time: number; starts: number };
  /** Beginning with those that H would move. */
  jobs: { namespace: string; name: string; schedule: string; timeZone: string; withH?: string; isObserved?: boolean }[];
}

/** Jobs with one agenda, which is worked out once for all of them. */
interface Group {
  jobs: Pile["jobs"];
  /** Counted from the first. */
  minutes: number[];
}

export function dayAhead(scheduledJobs: ScheduledJob[], now: number): DayAhead {
  const from = floorTo(MINUTE, now) + MINUTE;
  const due = scheduledJobs.filter(({ spec, status }) => !spec.suspend && !status?.disabled).flatMap(asItRuns);
  const spread = due.map((job) => ({
    ...job,
    spec: { ...job.spec, schedule: spreadScheduleOf(job) ?? job.spec.schedule },
  }));
  const groups = groupsOf(due, from);
  const starts = startsOf(groups);
  return {
    from,
    starts,
    spreadable: startsOf(groups.map(({ jobs, minutes }) => ({ jobs: jobs.filter((job) => job.withH), minutes }))),
    peakWithH: Math.max(...startsOf(groupsOf(spread, from))),
    piles: pilesOf(groups, starts, from),
  };
}

/** Kubernetes knows no H. */
function spreadScheduleOf(job: ScheduledJob): string | undefined {
  return isObserved(job) ? undefined : withH(job.spec.schedule ?? MANUAL);
}

/** A job that is not Ready runs by its last good CronJob, if it has one. */
function asItRuns(job: ScheduledJob): ScheduledJob[] {
  const { state, nextRunTime, ledger } = job.status ?? {};
  // Only the status says that an observed CronJob is suspended, gone, or never fires.
  if (isObserved(job) && (state === "Suspended" || !nextRunTime)) return [];
  if (state !== "NotReady") return [job];
  const era = nextRunTime ? ledger?.eras?.at(-1) : undefined;
  return era ? [{ ...job, spec: { ...job.spec, schedule: era.schedule, timeZone: era.timeZone } }] : [];
}

function groupsOf(scheduledJobs: ScheduledJob[], from: number): Group[] {
  const groups = new Map<object, Group>();
  for (const job of scheduledJobs) {
    const outlook = outlookOf(job, from - 1);
    if (!outlook) continue;
    const key = outlook.moves ? outlook : outlook.agenda;
    const [{ namespace, name }, schedule] = [job.metadata, scheduleOf(job.spec, job.status)];
    const group = groups.get(key) ?? { jobs: [], minutes: minutesOf(outlook, from) };
    group.jobs.push({
      namespace,
      name,
      schedule,
      timeZone: timeZoneOf(job),
      withH: spreadScheduleOf(job),
      isObserved: isObserved(job) || undefined,
    });
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** With @every, a tick can be at any second, and Kubernetes makes at most one Job a minute. */
function minutesOf(outlook: Outlook, from: number): number[] {
  const times = [...comingRuns(outlook, from - 1, from + DAY - 1)];
  return [...new Set(times.map((time) => Math.floor((time - from) / MINUTE)))];
}

function startsOf(groups: Group[]): number[] {
  const starts = new Array<number>(DAY / MINUTE).fill(0);
  for (const { jobs, minutes } of groups) {
    for (const minute of minutes) starts[minute] = (starts[minute] ?? 0) + jobs.length;
  }
  return starts;
}

function pilesOf(groups: Group[], starts: number[], from: number): Pile[] {
  const startsAt = (minute: number): number => starts[minute] ?? 0;
  const piles = new Map<string, Group & { busiest: number }>();
  for (const { jobs, minutes } of groups.filter(({ minutes }) => minutes.some((minute) => startsAt(minute) > 1))) {
    const busiest = minutes.reduce((best, minute) => (startsAt(minute) > startsAt(best) ? minute : best));
    const key = `${busiest} ${minutes.length}`;
    const pile = piles.get(key) ?? { jobs: [], minutes, busiest };
    const own = new Set(minutes);
    piles.set(key, {
      busiest,
      jobs: pile.jobs.concat(jobs),
      minutes: pile.minutes.filter((minute) => own.has(minute)),
    });
  }
  const timeOf = (minute: number): number => from + minute * MINUTE;
  return [...piles.values()]
    .sort((a, b) => b.jobs.length - a.jobs.length || startsAt(b.busiest) - startsAt(a.busiest) || a.busiest - b.busiest)
    .map(({ jobs, minutes, busiest }) => ({
      times: minutes.map(timeOf),
      busiest: { time: timeOf(busiest), starts: startsAt(busiest) },
      jobs: jobs.sort((a, b) => Number(!a.withH) - Number(!b.withH)),
    }));
}

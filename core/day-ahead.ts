// Where the coming 24 hours are crowded, and what H would do about it.
import { MANUAL, type Calendar } from "./calendar/calendar.js";
import { withH } from "./calendar/spread.js";
import { outlookOf, type Outlook } from "./coming-runs.js";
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

/** @param giveWay Is awaited before each agenda is worked out, so that thousands of them need not hold up a server. */
export async function dayAhead(scheduledJobs: ScheduledJob[], now: number, giveWay?: () => unknown): Promise<DayAhead> {
  const from = floorTo(MINUTE, now) + MINUTE;
  const due = scheduledJobs.filter(({ spec, status }) => !spec.suspend && !status?.disabled).flatMap(asItRuns);
  const spread = due.map((job) => ({
    ...job,
    spec: { ...job.spec, schedule: spreadScheduleOf(job) ?? job.spec.schedule },
  }));
  const groups = await groupsOf(due, from, giveWay);
  const starts = startsOf(groups);
  return {
    from,
    starts,
    spreadable: startsOf(groups.map(({ jobs, minutes }) => ({ jobs: jobs.filter((job) => job.withH), minutes }))),
    peakWithH: Math.max(...startsOf(await groupsOf(spread, from, giveWay))),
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

async function groupsOf(scheduledJobs: ScheduledJob[], from: number, giveWay?: () => unknown): Promise<Group[]> {
  const groups = new Map<object, Group>();
  for (const job of scheduledJobs) {
    const outlook = outlookOf(job, from - 1);
    if (!outlook) continue;
    const key = outlook.moves ? outlook : outlook.agenda;
    if (!groups.has(key)) await giveWay?.();
    const { namespace, name } = job.metadata;
    const group = groups.get(key) ?? { jobs: [], minutes: minutesOf(outlook, from) };
    group.jobs.push({
      namespace,
      name,
      schedule: scheduleOf(job.spec, job.status),
      timeZone: timeZoneOf(job),
      withH: spreadScheduleOf(job),
      isObserved: isObserved(job) || undefined,
    });
    groups.set(key, group);
  }
  return [...groups.values()];
}

function minutesOf({ agenda, moves }: Outlook, from: number): number[] {
  const last = from + DAY - 1;
  const isInterval = agenda.calendar.expressions.length === 0;
  const times = isInterval
    ? firstTicksOfMinutes(agenda.calendar, from, last)
    : [...agenda.stretches(from - 1, last, moves)].flatMap(({ times, outcome }) => (outcome ? [] : times.slice(0)));
  return [...new Set(times.map((time) => Math.floor((time - from) / MINUTE)))];
}

/** With @every, a tick can be at any second, and Kubernetes makes at most one Job a minute. */
function firstTicksOfMinutes(calendar: Calendar, from: number, last: number): number[] {
  const ticks = [];
  for (let tick = calendar.next(from - 1); tick <= last; tick = calendar.next(floorTo(MINUTE, tick) + MINUTE - 1)) {
    ticks.push(tick);
  }
  return ticks;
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

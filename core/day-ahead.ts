// Where the coming 24 hours are crowded, and what H would do about it.
import { MANUAL } from "./calendar/calendar.js";
import { withH } from "./calendar/spread.js";
import { comingRuns, outlookOf, type Outlook } from "./coming-runs.js";
import { scheduleOf } from "./job-timing.js";
import { isObserved } from "./observing.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";
import { DAY, floorTo, MINUTE } from "./time.js";

const PILES = 8;
const JOBS_NAMED = 50;

export interface DayAhead {
  /** The first minute. */
  from: number;
  /** How many runs start in each minute. */
  starts: number[];
  /** Of those, how many H would move. */
  spreadable: number[];
  /** The busiest minute's starts if every such job used H. */
  peakWithH: number;
  /** The busiest minutes. Those with the same jobs count as one. */
  piles: Pile[];
}

export interface Pile {
  times: number[];
  size: number;
  spreadable: number;
  /** The first few, beginning with those that H would move. */
  jobs: { namespace: string; name: string; schedule: string; withH?: string; isObserved?: boolean }[];
}

/** Jobs with one agenda, which is worked out once for all of them. */
interface Group {
  jobs: Pile["jobs"];
  outlook: Outlook;
}

export function dayAhead(scheduledJobs: ScheduledJob[], now: number): DayAhead {
  const from = floorTo(MINUTE, now) + MINUTE;
  const due = scheduledJobs.filter(({ spec, status }) => !spec.suspend && !status?.disabled).flatMap(asItRuns);
  const minutes = groupsByMinute(due, from);
  const spread = due.map((job) => ({
    ...job,
    spec: { ...job.spec, schedule: spreadScheduleOf(job) ?? job.spec.schedule },
  }));
  const movable = new Map(
    [...new Set(minutes.flat())].map((group) => [group, group.jobs.filter((job) => job.withH).length]),
  );
  const starts = minutes.map(sizeOf);
  const spreadable = minutes.map((groups) => groups.reduce((sum, group) => sum + (movable.get(group) ?? 0), 0));

  const piles: (Pile & { groups: Group[] })[] = [];
  for (const [minute, size] of [...starts.entries()].filter(([, size]) => size > 1).sort(([, a], [, b]) => b - a)) {
    const [groups = [], time] = [minutes[minute], from + minute * MINUTE];
    const same = piles.find(
      (pile) => pile.size === size && groups.every((group, index) => group === pile.groups[index]),
    );
    if (same) same.times.push(time);
    else if (piles.length < PILES)
      piles.push({ groups, times: [time], size, spreadable: spreadable[minute] ?? 0, jobs: [] });
  }
  return {
    from,
    starts,
    spreadable,
    peakWithH: Math.max(...groupsByMinute(spread, from).map(sizeOf)),
    piles: piles.map(({ groups, ...pile }) => ({ ...pile, jobs: firstJobsOf(groups) })),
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

function groupsByMinute(scheduledJobs: ScheduledJob[], from: number): Group[][] {
  const groups = new Map<object, Group>();
  for (const job of scheduledJobs) {
    const outlook = outlookOf(job, from - 1);
    if (!outlook) continue;
    const key = outlook.moves ? outlook : outlook.agenda;
    const [{ namespace, name }, schedule] = [job.metadata, scheduleOf(job.spec, job.status)];
    const group = groups.get(key) ?? { outlook, jobs: [] };
    group.jobs.push({
      namespace,
      name,
      schedule,
      withH: spreadScheduleOf(job),
      isObserved: isObserved(job) || undefined,
    });
    groups.set(key, group);
  }
  const minutes = Array.from({ length: DAY / MINUTE }, (): Group[] => []);
  for (const group of groups.values()) {
    for (const time of comingRuns(group.outlook, from - 1, from + DAY - 1)) {
      // With @every, a tick can be at any second, and Kubernetes makes at most one Job a minute.
      const minute = minutes[Math.floor((time - from) / MINUTE)];
      if (minute?.at(-1) !== group) minute?.push(group);
    }
  }
  return minutes;
}

function sizeOf(groups: Group[]): number {
  return groups.reduce((sum, { jobs }) => sum + jobs.length, 0);
}

function firstJobsOf(groups: Group[]): Pile["jobs"] {
  return groups
    .flatMap(({ jobs }) => jobs)
    .sort((a, b) => Number(!a.withH) - Number(!b.withH))
    .slice(0, JOBS_NAMED);
}

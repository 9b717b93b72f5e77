// The slots of the pools. The holders are worked out from the runs in the state, so a slot cannot leak.
import { groupBy } from "../../core/group-by.js";
import { describeDisagreement, rankInPool, sizeOf, type PoolMember } from "../../core/policy/pool.js";
import type { LocalJob } from "./job.js";
import type { KnownJob } from "./line.js";
import type { StartedRun, State, Turn } from "./state.js";

export interface Pool {
  size: number;
  /** Each with its job's ID. */
  holders: { id: string; run: StartedRun }[];
}

type Waiter = KnownJob & { turn: Turn };

/** By name. A run keeps its slot if its job leaves the pool or the file, or is of another scheduler's file. */
export function poolsOf(jobs: LocalJob[], state: State): Map<string | undefined, Pool> {
  const inFile = new Set(jobs.map(({ id }) => id));
  const running = Object.entries(state.jobs).flatMap(([id, record]) => record.running.map((run) => ({ id, run })));
  const byPool = groupBy(running, ({ run }) => run.pool?.name);
  const pools = [...membersByPool(jobs)].map(([name, members]): [string | undefined, Pool] => {
    const holders = byPool.get(name) ?? [];
    const strangers = holders.filter(({ id }) => !inFile.has(id)).map(({ run }) => ({ spec: run }));
    return [name, { size: sizeOf([...members, ...strangers]), holders }];
  });
  return new Map(pools);
}

/** The runs of each pool swap places in the line, so that the first to have come for a slot is the first of them. */
export function inPoolOrder(line: Waiter[]): Waiter[] {
  const poolOf = ({ job }: Waiter): string | undefined => job.options.pool?.name;
  const lastFirst = groupBy(line.filter(poolOf).sort(byPlace).reverse(), poolOf);
  return line.map((waiter) => lastFirst.get(poolOf(waiter))?.pop() ?? waiter);
}

export function disagreementsAmong(jobs: LocalJob[]): string[] {
  return [...membersByPool(jobs).values()].flatMap((members) => describeDisagreement(members) ?? []);
}

/** Those that have no place yet come last. */
function byPlace(a: Waiter, b: Waiter): number {
  const lacksPlace = ({ turn }: Waiter): boolean => turn.inLineSince === undefined;
  if (lacksPlace(a) !== lacksPlace(b)) return lacksPlace(a) ? 1 : -1;
  const rankOf = ({ job, record, turn }: Waiter): string =>
    rankInPool(job.id, new Date(turn.inLineSince ?? record.queuedAt).toISOString());
  const first = rankOf(a);
  const second = rankOf(b);
  return Number(first > second) - Number(first < second);
}

function membersByPool(jobs: LocalJob[]): Map<string | undefined, PoolMember[]> {
  const members = jobs.filter(({ options }) => options.pool).map(({ name, options }) => ({ name, spec: options }));
  return groupBy(members, ({ spec }) => spec.pool?.name);
}

// Who has a pool's slots, and who waits for one. No status says so, since each handover would cost every waiter a write.
import { describeDisagreement, rankInPool, sizeOf, type PoolMember } from "./policy/pool.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";
import type { OpenRun } from "./resource/status.js";

export interface PoolJob extends PoolMember {
  /** A run that has started is `admitted`. */
  open: Pick<OpenRun, "jobName" | "admitted" | "bypassedGate" | "waiting" | "inLineSince">[];
}

export interface PoolView {
  name: string;
  /** The smallest that a member gives. */
  size: number;
  disagreement?: string;
  /** The runs that have a slot. */
  holders: string[];
  /** The runs that wait for one, the next first. */
  line: string[];
}

export function poolJobOf({ metadata: { name }, spec, status }: ScheduledJob): PoolJob {
  return { name, spec, open: status?.active ?? [] };
}

export function poolViewOf(name: string, jobs: PoolJob[]): PoolView {
  const members = jobs.filter(({ spec }) => spec.pool?.name === name);
  const runs = members.flatMap((member) =>
    member.open.map((run) => ({ ...run, rank: rankInPool(member.name, run.inLineSince ?? "") })),
  );
  return {
    name,
    size: sizeOf(members),
    disagreement: describeDisagreement(members),
    holders: runs.filter(({ admitted, bypassedGate }) => admitted || bypassedGate).map(({ jobName }) => jobName),
    line: runs
      .filter(({ waiting }) => waiting?.reason === "Pool")
      .sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
      .map(({ jobName }) => jobName),
  };
}

// The state as the rules of a chain see it, and the verdicts that a job owes to its children.
import { unlessEmpty } from "../../core/json.js";
import { settledUpTo, type Member, type Step } from "../../core/policy/chain/member.js";
import { oweVerdicts, type EndedStep } from "../../core/policy/chain/owed.js";
import { floorTo, MINUTE } from "../../core/time.js";
import { openIn, queuedIn, stepsOf } from "./queue.js";
import { recordOf, type JobRecord, type State, type Turn } from "./state.js";
import { identityOf } from "./verdicts.js";

export function memberOf(id: string, spec: Member["spec"], record: JobRecord | undefined): Member {
  if (!record) return { name: id, spec, createdAt: Infinity, open: [], runs: [], owed: [], watermark: 0 };
  const { running, runs, owed = [], moves, watermark, waves: seen, firstSeenAt = 0, inChainSince } = record;
  const asStep = (turn: Turn): Step => ({ ...identityOf(id, turn), only: turn.only });
  const awaiting = stepsOf(record).map((step) => {
    const { count, firstScheduledTime } = step;
    return { ...asStep(step), count, firstScheduledTime, awaitsParents: true };
  });
  const open = [...[...running, ...queuedIn(record)].map(asStep), ...awaiting];
  const createdAt = inChainSince ?? floorTo(MINUTE, firstSeenAt);
  return {
    name: id,
    spec,
    createdAt,
    open,
    runs,
    owed,
    watermark: settledUpTo(watermark, moves),
    seen,
  };
}

/** A job's children as a scheduler last saw them, for whoever gives a verdict without the jobs file. */
export function storedChildrenOf({ jobs }: State, id: string): Member[] {
  return Object.entries(jobs).flatMap(([child, record]) =>
    record.waves?.parents.includes(id) ? memberOf(child, storedSpecOf(record), record) : [],
  );
}

/**
 * Belongs in the same change as the verdicts. Returns how many older ones there was no room for.
 * @param open Those of the runs that were open, which a child may have taken up.
 */
export function owe(
  record: JobRecord,
  ended: EndedStep[],
  children: Member[],
  now: number,
  open: Step[] = ended,
): number {
  const member = { ...memberOf("", storedSpecOf(record), record), open };
  const { owed, lost } = oweVerdicts(member, ended, children, now);
  record.owed = unlessEmpty(owed);
  return lost;
}

function storedSpecOf({ waves }: JobRecord): Member["spec"] {
  return { after: waves?.parents, catchUp: "None" };
}

/** Whether the run with this ID, or any step that follows from it, is still to get its verdict. */
export function isUnderWay(state: State, ids: string[], runId: string): boolean {
  return ids.some((id) => {
    const record = recordOf(state, id);
    if (!record) return false;
    const open = openIn(record).map((turn) => identityOf(id, turn));
    const isOfWave = ({ origin, jobName }: Step): boolean => (origin ?? jobName) === runId;
    return open.some(isOfWave) || (ids.length > 1 && (record.owed ?? []).some(isOfWave));
  });
}

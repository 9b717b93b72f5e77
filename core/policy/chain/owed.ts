// A verdict is stored as owed to a job's children until each has used it, so no outage or short history loses a step.
import { firstTimeOf, isScheduled } from "../../resource/runs.js";
import type { Run } from "../../resource/status.js";
import type { OwedVerdict } from "../../resource/wave.js";
import { formatTime } from "../../time.js";
import { CATCH_UP_LIMIT } from "../catch-up.js";
import { isNewTo, keyOf, waveOf, type Member, type Step } from "./member.js";

/** Only a child that cannot be stored lets this many pile up. */
export const OWED_LIMIT = 500;

export type EndedStep = Step & Pick<Run, "verdict" | "reason">;

/**
 * Returns what the job owes now, and how many of the oldest there was no room for.
 * @param member The job as it was stored, before these runs ended.
 */
export function oweVerdicts(
  member: Member,
  ended: EndedStep[],
  children: Member[],
  now: number,
): { owed: OwedVerdict[]; lost: number } {
  if (children.length === 0) return { owed: [], lost: 0 };
  const carried = ended.filter(({ only }) => !only);
  const added = (member.spec.after ? carried : withOldestFolded(carried, member.open)).map((step): OwedVerdict => ({
    ...waveOf(step),
    verdict: step.verdict,
    reason: step.reason,
    time: formatTime(now),
  }));
  // A verdict that was taken back is followed by another.
  const replaced = new Set(added.map(keyOf));
  const owed = [...member.owed.filter((verdict) => !replaced.has(keyOf(verdict))), ...added].filter((verdict) =>
    children.some((child) => isNeededBy(child, verdict)),
  );
  return { owed: owed.slice(-OWED_LIMIT), lost: Math.max(0, owed.length - OWED_LIMIT) };
}

function isNeededBy(child: Member, verdict: OwedVerdict): boolean {
  return isNewTo(child, verdict) || child.open.some((step) => step.awaitsParents && keyOf(step) === keyOf(verdict));
}

/**
 * A long outage ends thousands of occurrences at once. No job could catch up more than the newest, so the head
 * folds the others by their fate, and each fold goes down the chain as one wave.
 */
function withOldestFolded(ended: EndedStep[], open: Step[]): EndedStep[] {
  const inOrder = ended.toSorted((a, b) => Date.parse(a.scheduledTime) - Date.parse(b.scheduledTime));
  // The children may have taken up a run that was open.
  const known = new Set(open.map(keyOf));
  const oldest = new Set(
    inOrder.filter((step) => isScheduled(step) && !known.has(keyOf(step))).slice(0, -CATCH_UP_LIMIT),
  );
  const folds = new Map<string, EndedStep>();
  for (const step of oldest) {
    const fate = `${step.verdict} ${step.reason}`;
    const fold = folds.get(fate);
    const span = fold && {
      count: (fold.count ?? 1) + (step.count ?? 1),
      firstScheduledTime: firstTimeOf(fold),
      movedFrom: undefined,
    };
    folds.set(fate, { ...step, ...span });
  }
  return [...folds.values(), ...inOrder.filter((step) => !oldest.has(step))];
}

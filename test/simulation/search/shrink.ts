import type { Step } from "../steps.js";
import { keepsTheRules, specWith } from "../world/user.js";

/** The shortest history that can be reached by leaving things out while it still fails. */
export async function shrink(history: Step[], stillFails: (history: Step[]) => Promise<boolean>): Promise<Step[]> {
  for (const simpler of simplifications(history)) if (await stillFails(simpler)) return shrink(simpler, stillFails);
  return history;
}

function* simplifications(history: Step[]): Generator<Step[]> {
  // Without this step, an observed job would fail for another reason.
  const kept = Number(history[0]?.[0] === "mayObserve" && history.some(([name]) => name === "observe"));
  for (let size = history.length >> 1; size >= 1; size >>= 1) {
    for (let end = history.length; end - size >= kept; end -= size) yield history.toSpliced(end - size, size);
  }
  for (const [index, [name, job, spec]] of history.entries()) {
    if (name !== "create" && name !== "edit" && name !== "cronJob") continue;
    for (const field of Object.keys(spec ?? {})) {
      const rest = Object.fromEntries(Object.entries(spec).filter(([other]) => other !== field));
      if (name !== "create" || keepsTheRules(specWith(rest))) yield history.with(index, [name, job, rest]);
    }
  }
}

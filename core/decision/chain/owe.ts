// What a job owes to those that run after it.
import { counted } from "../../counted.js";
import { unlessEmpty } from "../../json.js";
import { isNewTo, type Step } from "../../policy/chain/member.js";
import { OWED_LIMIT, oweVerdicts, type EndedStep } from "../../policy/chain/owed.js";
import { descendantsOf } from "../../policy/chain/shape.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Effects } from "../effects.js";
import type { RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";

type Input = Pick<Situation, "chain" | "now">;

export function oweChildren(
  { chain, now }: Input,
  ledger: Ledger,
  runs: RunState[],
  passed: EndedStep[],
): Effects & { ledger: Ledger } {
  const children = chain.childrenOf(chain.self.name);
  if (children.length === 0 && !ledger.owed) return { ledger };
  const ended = [...runs.flatMap(endedStepOf), ...passed];
  const { owed, lost } = oweVerdicts(chain.self, ended, children, now);
  const message = `Dropped ${counted(lost, "verdict")} that a job after this one has not taken, as ${OWED_LIMIT} are waiting. See the status of those jobs.`;
  return {
    ledger: { ...ledger, owed: unlessEmpty(owed) },
    events: lost > 0 ? [{ type: "Warning", reason: "VerdictsDropped", message }] : [],
  };
}

function endedStepOf(run: RunState): EndedStep | [] {
  if (run.state !== "ended") return [];
  const { scheduledTime, trigger, jobName, only, outcome } = run;
  return { ...outcome, scheduledTime, trigger, jobName, only };
}

/** A backfill goes at the pace of its whole chain, or a slow step would have to queue a thousand runs. */
export function isBackfillBelow({ chain }: Input): boolean {
  const { self } = chain;
  const below = descendantsOf(self, chain.childrenOf);
  const isCarriedOn = ({ trigger, origin }: Step): boolean => trigger === "Backfill" && origin !== undefined;
  return (
    below.some(({ open }) => open.some(isCarriedOn)) ||
    [self, ...below].some(({ name, owed }) =>
      owed.filter(isCarriedOn).some((verdict) => chain.childrenOf(name).some((child) => isNewTo(child, verdict))),
    )
  );
}

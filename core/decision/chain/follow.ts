// Gives a job with parents a run for each wave that reaches them, and queues or ends it once they have their verdicts.
import { hasSchedule } from "../../chain-members.js";
import { runJobName } from "../../names.js";
import { readMoves } from "../../policy/agenda/moves.js";
import { keyOf, seenBy, type Member } from "../../policy/chain/member.js";
import type { EndedStep } from "../../policy/chain/owed.js";
import { parentsOf } from "../../policy/chain/shape.js";
import { takeUpWaves, turnsOf, type Turn } from "../../policy/chain/waves.js";
import type { Ledger } from "../../resource/ledger.js";
import { isScheduled } from "../../resource/runs.js";
import type { Wave, WavesSeen } from "../../resource/wave.js";
import { truncate } from "../../text.js";
import { formatTime } from "../../time.js";
import type { Effects } from "../effects.js";
import { currentEra } from "../ledger/eras.js";
import { movesAt } from "../ledger/legs.js";
import { chainBroken } from "../problems.js";
import { transition, type RunState } from "../runs/run.js";
import { toStatus } from "../runs/stored.js";
import { OPEN_RUNS_LIMIT } from "../runs/track.js";
import type { Situation } from "../situation.js";
import { withVerdictsOf } from "../runs/history.js";

type Input = Pick<Situation, "scheduledJob" | "spec" | "stored" | "chain" | "pause" | "now">;

export interface Followed extends Effects {
  ledger: Ledger;
  runs: RunState[];
  /** The reruns that had nothing to do at this job. */
  passed: EndedStep[];
}

export function followParents(input: Input, ledger: Ledger, runs: RunState[]): Followed {
  const { scheduledJob, spec, stored, chain, pause, now } = input;
  if (!spec.after && !ledger.waves) return { ledger, runs, passed: [] };

  const problems = chain.place.fault && [chainBroken(chain.place.fault)];
  const era = currentEra(ledger);
  // Until its CronJob has given up the old schedule, an occurrence could come both ways, and run twice.
  if (!ledger.waves && era && hasSchedule(era)) return { ledger, runs, passed: [], problems };

  const { self } = chain;
  const seen = ledger.waves ?? (scheduledJob.status?.ledger && seenOnJoining(self, ledger, now));
  const room = Math.max(0, OPEN_RUNS_LIMIT - runs.filter(({ state }) => state !== "ended").length);
  const taken = takeUpWaves({ ...self, seen }, chain.place, room, now);
  const all = [...runs, ...taken.waves.map((wave) => runFor(input, wave))];

  const steps = new Map(all.flatMap((run) => (run.state === "ended" ? [] : [[run as RunState, toStatus(run)]])));
  const member: Member = { ...self, open: [...steps.values()], runs: withVerdictsOf(runs, stored.runs) };
  const turns = turnsOf(member, chain.place, pause);
  const moved = all.flatMap((run) => {
    const step = steps.get(run);
    const turn = step && turns.get(step);
    return turn ? takeTurn(input, run, turn) : run;
  });
  return {
    ledger: { ...ledger, waves: spec.after && taken.seen },
    runs: moved,
    passed: [...turns].flatMap(([step, turn]) => (turn.type === "pass" ? { ...step, verdict: turn.verdict } : [])),
    problems,
  };
}

/** A job that had a schedule until now begins as a new one does, but for the times to which it has moved its own runs. */
function seenOnJoining(self: Member, ledger: Ledger, now: number): WavesSeen {
  const ahead = [...readMoves(movesAt(ledger, now)).values()].map(formatTime);
  return { ...seenBy({ ...self, createdAt: now }), ahead };
}

function runFor({ scheduledJob }: Input, wave: Wave): RunState {
  // Whether it is caught up shows only in its parents' verdicts.
  const trigger = isScheduled(wave) ? "Schedule" : wave.trigger;
  const jobName = runJobName(scheduledJob.metadata, trigger, ["wave", keyOf(wave)]);
  return {
    ...wave,
    state: "awaitingParents",
    trigger,
    jobName,
    hasOwnPayload: trigger === "Manual" ? false : undefined,
  };
}

function takeTurn({ spec, now }: Input, run: RunState, turn: Turn): RunState | [] {
  switch (turn.type) {
    case "wait": {
      const message = truncate(`It runs after ${parentsOf(spec).join(", ")}.`, 200);
      return transition(run, { type: "wait", wait: { reason: "Upstream", message }, now });
    }
    case "run":
      return transition(run, { type: "parentsEnded", trigger: turn.trigger, now });
    case "end":
      return transition(run, { type: "drop", outcome: turn.outcome });
    case "pass":
      return [];
  }
}

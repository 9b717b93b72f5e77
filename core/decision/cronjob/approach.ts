// The writes that take a CronJob from how it is to how we want it. A careless edit could make the controller fire a
// tick from the past, or lose track of a running Job, so that Forbid lets a second one start beside it.
import { isGated } from "../../cronjob/gate.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Effects } from "../effects.js";
import { writtenEra } from "../ledger/eras.js";
import { firstUnaccounted } from "../ledger/watermark.js";
import type { SpecWrite, Write } from "../plan.js";
import { likelyRefusalOf, mayTry } from "../refusals.js";
import type { Situation } from "../situation.js";
import { needsGate, type GatingInput } from "./gating.js";
import { relistJobs } from "./relist.js";
import { flipSwitches, switchesFor, type Rhythm, type Switches } from "./switches.js";
import { skipRevivedTicks } from "./ticks.js";

export type ApproachInput = GatingInput & Pick<Situation, "scheduledJob" | "pause" | "pauseEnd" | "refusals">;
type CronJobWrite = SpecWrite | Extract<Write, { kind: "createCronJob" }>;

export interface Goal {
  rhythm: Rhythm;
  lockId?: string;
  /** The write that gets there with these switches, unless the CronJob is there already. */
  writeFor: (switches: Switches) => CronJobWrite | undefined;
}

export interface Approach extends Effects {
  switches: Switches;
  /** The next step, and then the write that it prepares for, if it is not that write itself. */
  steps: Write[];
}

export function approach(input: ApproachInput, ledger: Ledger, { rhythm, lockId, writeFor }: Goal): Approach {
  const { cronJob, refusals, now } = input;
  const { isNeeded, lookups, wakeTimes = [] } = needsGate(input, lockId);
  const relisting = relistJobs(input);
  const cannotRelist = relisting !== undefined && likelyRefusalOf(relisting.write, refusals) !== undefined;

  let switches = switchesFor(input, ledger, rhythm, isNeeded || (cannotRelist && lockId !== undefined));
  let write = writeFor(switches);
  // The controller may be making a Job that we cannot see yet, and our write would keep it from listing that Job.
  // So the same write closes the gate, which stays closed until the tick is accounted for.
  const willWrite = cronJob && write && mayTry(write, refusals, now);
  const mayBeFiring = willWrite && lockId !== undefined && firstUnaccounted(ledger, now) !== undefined;
  if (mayBeFiring) {
    switches = switchesFor(input, ledger, rhythm, true);
    write = writeFor(switches);
  }

  const result = (...steps: (Write | undefined)[]): Approach => ({
    switches,
    steps: steps.filter((step) => step !== undefined),
    lookups,
    wakeTimes: [...wakeTimes, ...switches.wakeTimes],
  });
  if (!write || write.kind === "createCronJob" || switches.ticking.suspend) return result(write);
  if (relisting && !cannotRelist) return { ...result(relisting.write, write), lookups: relisting.lookups };

  const next = write.kind === "replaceCronJob" ? write.manifest.spec : { ...write.cronJob.spec, ...switches.ticking };
  // A webhook may have kept the CronJob ticking through a pause. Its ticks are skipped all the same.
  const current = writtenEra(ledger);
  // So is a tick that has no Job yet, and that a new exception forbids: the schedule may well stay as it is.
  const isForbidden = switches.era.agenda && switches.due > now && firstUnaccounted(ledger, now);
  const asIfPaused = { ...write.cronJob, spec: { ...write.cronJob.spec, suspend: true } };
  const skip = skipRevivedTicks(current?.pause || isForbidden ? asIfPaused : write.cronJob, next, now, switches.due);
  if (!skip) return result(write);
  if (write.cronJob.spec.suspend) return result(skip, write);

  // A skip cannot close the gate, so there that takes a write of its own.
  const mustClose = current && mayBeFiring && !isGated(write.cronJob);
  const closing = mustClose ? flipSwitches(write.cronJob, switchesFor(input, ledger, current, true)) : undefined;
  // Skipping for an edit that is then refused would cost the running CronJob a tick.
  return result(closing ?? { ...skip, before: write }, write);
}

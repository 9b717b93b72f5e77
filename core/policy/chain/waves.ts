// A job with parents takes up each wave as soon as one of them has it, waits until none can add to it, and then
// runs or gets its verdict.
import { unlessEmpty } from "../../json.js";
import { firstTimeOf, isScheduled } from "../../resource/runs.js";
import type { Run } from "../../resource/status.js";
import type { OwedVerdict, Wave, WavesSeen } from "../../resource/wave.js";
import { formatTime } from "../../time.js";
import { catchUpRule, mayCatchUp } from "../catch-up.js";
import { paused, type Outcome } from "../outcomes.js";
import type { PauseReason } from "../state.js";
import { isNewTo, keyOf, seenBy, verdictAt, waveOf, wavesAt, type Member, type Step } from "./member.js";
import { ruleOut } from "./run-if.js";
import { parentsOf, type Place } from "./shape.js";

/** How many past waves a job remembers: an edit of `after` may bring it one of them again, from another parent. */
const REMEMBERED_ORIGINS = 10;
const REMEMBERED_TIMES = 100;

export type Turn =
  | { type: "wait" }
  /** Its starting deadline begins now. */
  | { type: "run"; trigger: Run["trigger"] }
  | { type: "end"; outcome: Outcome }
  /** A rerun has nothing to do here. The job's children are owed this verdict, and its history stays as it is. */
  | { type: "pass"; verdict: Run["verdict"] };

/**
 * The waves that are new to a job, oldest first. Each needs a run that awaits its parents, stored together with `seen`.
 * @param room How many it may take. The others stay new.
 */
export function takeUpWaves(
  member: Member,
  { parents }: Place<Member>,
  room: number,
  now: number,
): { waves: Wave[]; seen: WavesSeen } {
  const before = seenBy(member);
  const names = parentsOf(member.spec);
  const seen = before.parents.join() === names.join() ? before : { ...before, parents: names, since: formatTime(now) };
  // A parent owes nothing to a job of which the operator has not heard yet, so a new job reads the history too.
  const unowed = member.seen ? [] : parents.flatMap(({ runs }) => runs.filter((run) => isWhollyAfter(run, seen)));
  const above = [...unowed, ...parents.flatMap(wavesAt)];
  const fresh = above.filter((step) => isNewTo({ ...member, seen }, step)).map(waveOf);
  const inOrder = [...new Map(fresh.map((wave) => [keyOf(wave), wave])).values()].sort(
    (a, b) => Date.parse(a.scheduledTime) - Date.parse(b.scheduledTime),
  );
  const [waves, left] = [inOrder.slice(0, room), inOrder.slice(room)];

  const reached = parents.length > 0 && left.length === 0 ? Math.min(...parents.map(watermarkOf)) : -Infinity;
  const watermark = formatTime(Math.max(Date.parse(seen.watermark), reached));
  const present = new Set(above.map(keyOf));
  // A move can hold the watermark back for weeks.
  const ahead = [...(seen.ahead ?? []), ...waves.filter(isScheduled).map(keyOf)].filter(
    (time, index, all) => time > watermark && (index >= all.length - REMEMBERED_TIMES || present.has(time)),
  );
  const added = waves.flatMap(({ origin }) => origin ?? []);
  const origins = [...added, ...(seen.origins ?? [])].filter(
    (origin, index) => added.length === 0 || index < REMEMBERED_ORIGINS || present.has(origin),
  );
  return {
    waves: waves.filter((wave) => !hasHad(member, wave)),
    seen: { ...seen, watermark, ahead: unlessEmpty(ahead), origins: unlessEmpty(origins) },
  };
}

/** An edit that turns a link round brings a job's own wave back to it. */
function hasHad(member: Member, { origin }: Wave): boolean {
  return origin !== undefined && [...member.open, ...member.runs].some((step) => keyOf(step) === origin);
}

function isWhollyAfter(run: Run, { watermark }: WavesSeen): boolean {
  return isScheduled(run) && firstTimeOf(run) > watermark;
}

function watermarkOf(member: Member): number {
  return member.spec.after && !member.isLeavingSchedule ? Date.parse(seenBy(member).watermark) : member.watermark;
}

/** What becomes of each of the job's open runs that awaits its parents. */
export function turnsOf(member: Member, place: Place<Member>, pause?: PauseReason): Map<Step, Turn> {
  const awaiting = member.open.filter(({ awaitsParents }) => awaitsParents);
  const turns = new Map(awaiting.map((step) => [step, unlessPaused(turnOf(member, step, place), member, pause)]));
  // After an outage several come at once. They take turns, or the first would cost the others their run.
  const together = awaiting.filter(
    (step) =>
      isScheduled(step) && turns.get(step)?.type === "run" && place.parents.some((parent) => hasRun(parent, step)),
  );
  if (together.length > 1) for (const step of together) turns.set(step, { type: "run", trigger: "CatchUp" });
  // Reruns of both sides of a diamond meet here, and one run serves them both.
  const reruns = awaiting.filter(({ trigger }) => trigger === "Rerun");
  const rerunTimes = new Set(
    reruns.filter((step) => turns.get(step)?.type === "run").map((step) => step.scheduledTime),
  );
  for (const step of reruns) {
    if (turns.get(step)?.type !== "wait" || !rerunTimes.has(step.scheduledTime)) continue;
    if (!isStillComing({ ...member, open: [step] }, step, place)) turns.set(step, { type: "pass", verdict: "Skipped" });
  }
  return turns;
}

function turnOf(member: Member, step: Step, place: Place<Member>): Turn {
  const { parents, fault } = place;
  if (!member.spec.after) return { type: "end", outcome: NO_LONGER_IN_CHAIN };
  if (!fault?.isOnCycle && isStillComing(member, step, place)) return { type: "wait" };
  if (step.trigger === "Rerun") {
    const own = verdictAt(member.runs, step.scheduledTime);
    if (own?.verdict === "Succeeded") return { type: "pass", verdict: "Succeeded" };
    if (!own) return broken("Its earlier verdict has left the history, so it may have succeeded. Rerun it by itself.");
  }
  if (fault?.isOwn) return broken(`It could not run. spec.${fault.message}`);

  const verdicts = parents.map((parent) => ({ name: parent.name, parent, run: verdictFor(parent, step) }));
  const lost = verdicts.find(({ parent, run }) => !run && mustHaveHad(parent, step));
  if (lost) return broken(`The verdict of its parent ${lost.name} for this time is not known.`);
  const outcome = ruleOut(member.spec.runIf, verdicts);
  if (outcome) return { type: "end", outcome };
  if (step.count) return { type: "end", outcome: { ...catchUpRule(member.spec.catchUp).rest, message: TOO_OLD } };
  const isCaughtUp = isScheduled(step) && verdicts.some(({ run }) => run?.trigger === "CatchUp");
  return { type: "run", trigger: isCaughtUp ? "CatchUp" : step.trigger };
}

/** Nobody asked for this job by name, so its pause holds also in a wave that a user began. */
function unlessPaused(turn: Turn, { spec }: Member, pause: PauseReason | undefined): Turn {
  if (turn.type !== "run" || !pause) return turn;
  const outcome = paused(pause);
  return isScheduled(turn) && spec.catchUp !== "None" && mayCatchUp(outcome) ? turn : { type: "end", outcome };
}

/** Whether a run that the step has to wait for is still open, or has yet to be taken up, at this job or above it. */
function isStillComing(member: Member, step: Step, { parents, ancestors }: Place<Member>): boolean {
  const isOfWave = (other: Step): boolean => !other.only && keyOf(other) === keyOf(step);
  // A rerun goes by the newest verdicts for its time, so it waits for any run that is to bring one.
  const bearsOnIt = (other: Step): boolean =>
    isOfWave(other) || (step.trigger === "Rerun" && other.scheduledTime === step.scheduledTime);
  const ownEarlier = member.open.filter((other, index) => !other.awaitsParents || index < member.open.indexOf(step));
  if ([...ownEarlier, ...parents.flatMap(({ open }) => open)].some(bearsOnIt)) return true;
  // A parent may have been stopped while it still waited for its own.
  const isFinal = (verdict: OwedVerdict): boolean => isOfWave(verdict) && verdict.reason !== "Stopped";
  if (parents.every(({ owed }) => owed.some(isFinal))) return false;

  const holders = new Map(ancestors.map((ancestor) => [ancestor.name, wavesAt(ancestor).find(isOfWave)]));
  const willTakeItUp = (ancestor: Member): boolean =>
    parentsOf(ancestor.spec).some((name) => {
      const held = holders.get(name);
      return held !== undefined && isNewTo(ancestor, held);
    });
  return ancestors.some((ancestor) => ancestor.open.some(isOfWave) || willTakeItUp(ancestor));
}

/** From what the parent owes, or else from its history: a new parent owes nothing, nor does one that a rerun passed by. */
function verdictFor({ owed, runs }: Member, step: Step): Pick<Run, "verdict" | "reason" | "trigger"> | undefined {
  const isOfWave = (other: Step): boolean => keyOf(other) === keyOf(step);
  if (step.trigger === "Rerun") return verdictAt(runs, step.scheduledTime) ?? owed.find(isOfWave);
  return (
    owed.find(isOfWave) ??
    (isScheduled(step) ? verdictAt(runs.filter(isScheduled), step.scheduledTime) : runs.find(isOfWave))
  );
}

function hasRun(parent: Member, step: Step): boolean {
  const verdict = verdictFor(parent, step)?.verdict;
  return verdict === "Succeeded" || verdict === "Failed";
}

function mustHaveHad({ createdAt }: Member, step: Step): boolean {
  return (isScheduled(step) || step.trigger === "Rerun") && Date.parse(step.scheduledTime) > createdAt;
}

function broken(message: string): Turn {
  return { type: "end", outcome: { verdict: "Missed", reason: "ChainBroken", message } };
}

const TOO_OLD = "More occurrences came at once than can be caught up.";

const NO_LONGER_IN_CHAIN: Outcome = {
  verdict: "Skipped",
  reason: "ScheduleChanged",
  message: "It was given a schedule of its own before its parents had ended.",
};

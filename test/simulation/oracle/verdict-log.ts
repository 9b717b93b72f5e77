// Reads the verdicts off `status.runs`, which folds alike entries into one and forgets the oldest.
import type { Json } from "../journal.js";

const RUNS_SHOWN = 20;

/** An entry of `status.runs` as it was first shown, and for how many occurrences that was news. */
export interface Verdict {
  time: number;
  run: Json;
  count: number;
  /** The status that gave it showed a silence. */
  isSilenced?: boolean;
}

export class VerdictLog {
  readonly given: Verdict[] = [];
  readonly retracted: Verdict[] = [];
  readonly forgotten: Json[] = [];
  private shown: Json[] = [];

  /** `status.runs` as it would be without a limit. */
  get entries(): Json[] {
    return [...this.shown, ...this.forgotten];
  }

  read(time: number, runs: Json[], { limit = RUNS_SHOWN, isSilenced = false }): void {
    const vanished = [...this.shown];
    // Oldest first: of two Jobs with one name and one fate, the later is the new one.
    const added = runs
      .toReversed()
      .filter((run) => !takeOut(vanished, (old) => isSame(old, run)))
      .reverse();
    // What is left of an entry that has lost an occurrence is no news.
    const isRestOf = (run: Json, old: Json) =>
      isFoldedInto(run, old) && !added.some((other) => isFoldedInto(old, other));
    const rests = added.filter((run) => vanished.some((old) => isRestOf(run, old)));
    for (const run of added.filter((run) => !rests.includes(run))) {
      let count = countOf(run);
      for (let old; (old = takeOut(vanished, (old) => isFoldedInto(old, run)));) count -= countOf(old);
      if (count !== 0)
        (count > 0 ? this.given : this.retracted).push({ time, run, count: Math.abs(count), isSilenced });
    }
    const oldest = runs.length === limit ? this.shown.slice(-vanished.length) : [];
    for (const run of vanished) {
      const left = rests.filter((rest) => isRestOf(rest, run)).reduce((sum, rest) => sum + countOf(rest), 0);
      if (left === 0 && oldest.includes(run)) this.forgotten.push(run);
      else this.retracted.push({ time, run, count: countOf(run) - left });
    }
    this.shown = runs;
  }
}

/** A verdict that alerts. */
export function isFailure({ verdict, reason }: Json): boolean {
  return ["Failed", "Missed", "Unknown"].includes(verdict) && reason !== "Stopped";
}

/** A run that was asked for with the time of an earlier one. */
export function isRepeat({ trigger }: Json): boolean {
  return trigger === "Backfill" || trigger === "Rerun";
}

export function isScheduled({ trigger }: Json): boolean {
  return trigger === "Schedule" || trigger === "CatchUp";
}

/** The same at each job of a chain for one occurrence, trigger, rerun or step of a backfill. */
export function waveOf(run: Json): string {
  return isScheduled(run) ? run.scheduledTime : (run.origin ?? run.jobName);
}

export function covers(run: Json, time: number): boolean {
  const { from, to } = spanOf(run);
  return from <= time && time <= to;
}

export function countOf({ count = 1 }: Json): number {
  return count;
}

export function spanOf({ scheduledTime, firstScheduledTime = scheduledTime }: Json): { from: number; to: number } {
  return { from: Date.parse(firstScheduledTime), to: Date.parse(scheduledTime) };
}

function isAlike(a: Json, b: Json): boolean {
  return (
    a.verdict === b.verdict &&
    a.reason === b.reason &&
    a.jobName === b.jobName &&
    a.origin === b.origin &&
    a.movedFrom === b.movedFrom
  );
}

function isSame(a: Json, b: Json): boolean {
  return a.scheduledTime === b.scheduledTime && a.count === b.count && isAlike(a, b);
}

function isFoldedInto(old: Json, run: Json): boolean {
  const [inner, outer] = [spanOf(old), spanOf(run)];
  return run.count !== undefined && isAlike(old, run) && outer.from <= inner.from && inner.to <= outer.to;
}

function takeOut<T>(list: T[], isWanted: (item: T) => boolean): T | undefined {
  const index = list.findIndex(isWanted);
  return index < 0 ? undefined : list.splice(index, 1)[0];
}

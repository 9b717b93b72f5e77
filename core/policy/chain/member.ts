// A job as the rest of its chain sees it, in either mode.
import type { Move } from "../../resource/agenda.js";
import { isScheduled } from "../../resource/runs.js";
import type { Spec } from "../../resource/spec.js";
import type { Run } from "../../resource/status.js";
import type { OwedVerdict, Wave, WavesSeen } from "../../resource/wave.js";
import { formatTime, SECOND } from "../../time.js";
import { parentsOf } from "./shape.js";

/** A run that waits or runs, or whose verdict is new. */
export interface Step extends Wave {
  /** Its Job or, in local mode, its ID. A run with no `origin` that a user asked for must have one. */
  jobName?: string;
  /** It does not carry on down the chain. */
  only?: boolean;
  awaitsParents?: boolean;
}

export interface Member {
  name: string;
  spec: Pick<Spec, "after" | "runIf" | "catchUp">;
  createdAt: number;
  open: Step[];
  /** Its history. */
  runs: Run[];
  owed: OwedVerdict[];
  /** Each occurrence of its own schedule up to here has had a run or a verdict. */
  watermark: number;
  /** It has been given parents, and its own schedule may still bring an occurrence. */
  isLeavingSchedule?: boolean;
  /** Only a job with parents has this, from the first time that it was worked on. */
  seen?: WavesSeen;
}

/** A head's `watermark`. An occurrence that was moved ahead may yet get its verdict at its original time. */
export function settledUpTo(watermark: number, moves: Move[] = []): number {
  return moves.reduce(
    (time, { from, to }) => (from < to ? Math.min(time, Date.parse(from) - SECOND) : time),
    watermark,
  );
}

/** The wave that a run is part of. A run that a user asked for begins one. */
export function waveOf(step: Step): Wave {
  const { scheduledTime, trigger, by, movedFrom, count, firstScheduledTime } = step;
  const origin = isScheduled(step) ? undefined : (step.origin ?? step.jobName);
  return { scheduledTime, trigger, origin, by, movedFrom, count, firstScheduledTime };
}

/** The same at each job that a wave reaches, and different for any other wave. */
export function keyOf(step: Step): string {
  return waveOf(step).origin ?? step.scheduledTime;
}

/** A new job begins with the head's next occurrence. */
export function seenBy({ seen, spec, createdAt }: Member): WavesSeen {
  return seen ?? { parents: parentsOf(spec), since: formatTime(createdAt), watermark: formatTime(createdAt) };
}

/** Whether a parent's run or owed verdict is of a wave that the job has yet to take up. */
export function isNewTo(member: Member, step: Step & { time?: string }): boolean {
  const { watermark, ahead, origins, since } = seenBy(member);
  const { scheduledTime, trigger, time = since } = step;
  if (isScheduled(step)) return scheduledTime > watermark && !ahead?.includes(scheduledTime);
  const isOfItsTime = trigger === "Backfill" || Date.parse(scheduledTime) >= member.createdAt;
  return isOfItsTime && time >= since && !origins?.includes(keyOf(step));
}

/** The runs that carry on down the chain, and the verdicts that have not been taken all the way. */
export function wavesAt({ open, owed }: Member): Step[] {
  return [...owed, ...open.filter(({ only }) => !only)];
}

/** The newest verdict for a time, whatever started its run. An entry for several stands for all between its ends. */
export function verdictAt(runs: Run[], time: string): Run | undefined {
  return (
    runs.find(({ scheduledTime, count }) => !count && scheduledTime === time) ??
    runs.find(
      ({ scheduledTime, firstScheduledTime = scheduledTime }) => firstScheduledTime <= time && time <= scheduledTime,
    )
  );
}

// The runs of one job that wait: its occurrences, the manual runs and reruns that were asked for, and the steps that
// await their parents.
import { unlessEmpty } from "../../core/json.js";
import { isAwaited } from "../../core/resource/runs.js";
import { MINUTE, SECOND } from "../../core/time.js";
import type { LocalJob } from "./job.js";
import { detailsOf, queueOf } from "./line-up.js";
import type { AwaitingStep, Details, JobRecord, Turn } from "./state.js";

export function requestsOf({ requests = [] }: JobRecord): Turn[] {
  return requests.map((request) => ({ ...request, trigger: request.rerunAt === undefined ? "Manual" : "Rerun" }));
}

export function stepsOf({ steps = [] }: JobRecord): AwaitingStep[] {
  return steps;
}

/** Those that await no parent, in the order in which they would start. */
export function queuedIn(record: JobRecord): Turn[] {
  return [...requestsOf(record), ...record.waiting.map((time) => turnOf(detailsOf(record, time)))];
}

export function waitingIn(record: JobRecord): Turn[] {
  return [...queuedIn(record), ...stepsOf(record)];
}

export function openIn(record: JobRecord): Turn[] {
  return [...record.running, ...waitingIn(record)];
}

export function nextOccurrenceOf({ options }: LocalJob, record: JobRecord, now: number): Turn | undefined {
  const [time] = record.waiting;
  if (time === undefined) return undefined;
  const details = detailsOf(record, time);
  // To wait for a slot, or for the run that it replaces, does not make it late.
  const { dueTime = time, inLineSince = now, isReplacing } = details;
  const isLate = options.catchUp !== "None" && !isReplacing && inLineSince - dueTime >= MINUTE;
  return turnOf({ ...details, isCatchUp: details.isCatchUp ?? isLate });
}

/** When a manual run is missed, if it has not started. Any other has no such deadline once it waits. */
export function expiryOf({ options }: LocalJob, turn: Turn): number {
  const { trigger, scheduledTime, dueTime = scheduledTime, inLineSince } = turn;
  const hasDeadline = trigger === "Manual" && inLineSince === undefined;
  return hasDeadline ? dueTime + options.startingDeadlineSeconds * SECOND : Infinity;
}

export function dequeue(record: JobRecord, turn: Turn): void {
  const isOther = (other: Turn): boolean => isAwaited(other) !== isAwaited(turn) || askedAt(other) !== askedAt(turn);
  record.steps = unlessEmpty(stepsOf(record).filter(isOther));
  if (isAwaited(turn)) {
    record.requests = unlessEmpty(record.requests?.filter((request) => askedAt(request) !== askedAt(turn)));
  } else {
    const others = record.waiting.filter((time) => time !== turn.scheduledTime);
    Object.assign(record, queueOf(others.map((time) => detailsOf(record, time))));
  }
}

export function requeue(record: JobRecord, turn: Turn): void {
  if (isAwaited(turn)) {
    const { scheduledTime, rerunAt, payload, by, only, origin, dueTime, movedFrom, inLineSince } = turn;
    const request = { scheduledTime, rerunAt, payload, by, only, origin, dueTime, movedFrom, inLineSince };
    record.requests = [...(record.requests ?? []), request].sort((a, b) => askedAt(a) - askedAt(b));
  } else {
    Object.assign(record, queueOf([...record.waiting.map((time) => detailsOf(record, time)), detailsIn(turn)]));
  }
}

/** `isCatchUp` is stored only for a step of a chain. For any other occurrence, `nextOccurrenceOf` tells by its age. */
export function detailsIn({ scheduledTime, trigger, dueTime, movedFrom, inLineSince, isReplacing }: Turn): Details {
  const isCatchUp = (trigger === "CatchUp" && dueTime !== undefined) || undefined;
  return { scheduledTime, dueTime, movedFrom, inLineSince, isReplacing, isCatchUp };
}

/** When a request was made is all that tells it from another. */
export function askedAt({ rerunAt, scheduledTime }: Omit<Turn, "trigger">): number {
  return rerunAt ?? scheduledTime;
}

function turnOf({ isCatchUp, ...details }: Details): Turn {
  return { ...details, trigger: isCatchUp ? "CatchUp" : "Schedule" };
}

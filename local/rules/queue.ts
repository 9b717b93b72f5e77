// The runs of one job that wait: its occurrences, and the manual runs and reruns that were asked for.
import { InputError } from "../../core/errors.js";
import { occurrenceToRerun } from "../../core/policy/rerun.js";
import { refusalOfTrigger } from "../../core/requests.js";
import { isAwaited } from "../../core/resource/runs.js";
import { floorTo, MINUTE, SECOND } from "../../core/time.js";
import type { WrittenTime } from "../../core/written-time.js";
import { firstRecord } from "./claim.js";
import type { LocalJob } from "./job.js";
import { recordOf, type JobRecord, type StartedRun, type State } from "./state.js";
import { streakOf } from "./streak.js";
import { identityOf } from "./verdicts.js";

/** A run that waits. */
export type Turn = Omit<StartedRun, "startTime" | "owner" | "job" | "isSlow">;
type Request = Omit<Turn, "trigger">;

export function requestsOf({ requests = [] }: JobRecord): Turn[] {
  return requests.map((request) => ({ ...request, trigger: request.rerunAt === undefined ? "Manual" : "Rerun" }));
}

/** In the order in which they would start. */
export function waitingIn(record: JobRecord): Turn[] {
  return [
    ...requestsOf(record),
    ...record.waiting.map((scheduledTime): Turn => ({ scheduledTime, trigger: "Schedule" })),
  ];
}

export function nextOccurrenceOf({ options }: LocalJob, { waiting }: JobRecord, now: number): Turn | undefined {
  const [scheduledTime] = waiting;
  if (scheduledTime === undefined) return undefined;
  const isCatchUp = options.catchUp !== "None" && now - scheduledTime >= MINUTE;
  return { scheduledTime, trigger: isCatchUp ? "CatchUp" : "Schedule" };
}

/** When a manual run is missed, if it has not started. Any other has no such deadline once it waits. */
export function expiryOf({ options }: LocalJob, { trigger, scheduledTime }: Turn): number {
  return trigger === "Manual" ? scheduledTime + options.startingDeadlineSeconds * SECOND : Infinity;
}

/** Queues a manual run. */
export function addRequest(state: State, job: LocalJob, now: number, details: Pick<Turn, "payload" | "by"> = {}): Turn {
  const record = recordWithRoom(state, job, now);
  const turn: Turn = { scheduledTime: unusedTime(record, now), trigger: "Manual", ...details };
  requeue(record, turn);
  return turn;
}

/** Queues an occurrence again: the one at this time, or else the latest that failed or was missed. */
export function addRerun(
  state: State,
  job: LocalJob,
  now: number,
  { at, by }: { at?: WrittenTime; by?: string },
): Turn {
  const record = recordWithRoom(state, job, now);
  const { runs, running, watermark, firstSeenAt = 0 } = record;
  const { lastFailure, consecutiveFailures } = streakOf(record, now);
  const open = [...running, ...waitingIn(record)].map((run) => identityOf(job.id, run));
  const accountedFor: [number, number] = [floorTo(MINUTE, firstSeenAt) - 1, Math.min(watermark, now)];
  const past = { name: job.name, calendar: job.calendar, runs, lastFailure, consecutiveFailures, open, accountedFor };
  const scheduledTime = Date.parse(occurrenceToRerun({ ...past, lacksBackfill: true }, at));
  const turn: Turn = { scheduledTime, trigger: "Rerun", rerunAt: unusedTime(record, now), by };
  requeue(record, turn);
  return turn;
}

export function dequeue(record: JobRecord, turn: Turn): void {
  if (isAwaited(turn)) {
    const others = record.requests?.filter((request) => askedAt(request) !== askedAt(turn));
    record.requests = others?.length ? others : undefined;
  } else {
    record.waiting = record.waiting.filter((time) => time !== turn.scheduledTime);
  }
}

export function requeue(record: JobRecord, turn: Turn): void {
  const { scheduledTime, rerunAt, payload, by } = turn;
  if (isAwaited(turn)) {
    const requests = [...(record.requests ?? []), { scheduledTime, rerunAt, payload, by }];
    record.requests = requests.sort((a, b) => askedAt(a) - askedAt(b));
  } else {
    record.waiting = [...record.waiting, scheduledTime].sort((a, b) => a - b);
  }
}

function recordWithRoom(state: State, job: LocalJob, now: number): JobRecord {
  // A job that no scheduler has seen yet owes no occurrences until one does.
  const timing = { schedule: "manual", timeZone: job.options.timeZone };
  const record = (state.jobs[job.id] = recordOf(state, job.id) ?? { ...firstRecord(job, now, state.resetAt), timing });
  const refusal = refusalOfTrigger(requestsOf(record).length);
  if (refusal) throw new InputError(refusal);
  return record;
}

/** When a request was made is all that tells it from another. */
function unusedTime({ requests = [], running }: JobRecord, now: number): number {
  const taken = [...requests, ...running].map(askedAt);
  let time = now;
  while (taken.includes(time)) time++;
  return time;
}

function askedAt({ rerunAt, scheduledTime }: Request): number {
  return rerunAt ?? scheduledTime;
}

// The runs of one job that wait: its occurrences, and the manual runs that were asked for.
import { InputError } from "../../core/errors.js";
import { refusalOfTrigger } from "../../core/requests.js";
import { MINUTE } from "../../core/time.js";
import { firstRecord } from "./claim.js";
import type { LocalJob } from "./job.js";
import { recordOf, type JobRecord, type StartedRun, type State } from "./state.js";

/** A run that waits. */
export type Turn = Omit<StartedRun, "startTime" | "owner" | "job">;

export function requestsOf({ requests = [] }: JobRecord): Turn[] {
  return requests.map((request) => ({ ...request, trigger: "Manual" }));
}

export function nextOccurrenceOf({ options }: LocalJob, { waiting }: JobRecord, now: number): Turn | undefined {
  const [scheduledTime] = waiting;
  if (scheduledTime === undefined) return undefined;
  const isCatchUp = options.catchUp !== "None" && now - scheduledTime >= MINUTE;
  return { scheduledTime, trigger: isCatchUp ? "CatchUp" : "Schedule" };
}

/** Queues a manual run. */
export function addRequest(state: State, job: LocalJob, now: number, payload?: string): Turn {
  // A job that no scheduler has seen yet owes no occurrences until one does.
  const unscheduled = { ...firstRecord(job, now, state.resetAt), timing: { schedule: "manual", timeZone: "UTC" } };
  const record = (state.jobs[job.id] = recordOf(state, job.id) ?? unscheduled);
  const requests = requestsOf(record);
  const refusal = refusalOfTrigger(requests.length);
  if (refusal) throw new InputError(refusal);
  // Its time is all that tells it from another.
  const taken = [...requests, ...record.running].map(({ scheduledTime }) => scheduledTime);
  const turn: Turn = { scheduledTime: now, trigger: "Manual", payload };
  while (taken.includes(turn.scheduledTime)) turn.scheduledTime++;
  requeue(record, turn);
  return turn;
}

export function dequeue(record: JobRecord, { scheduledTime, trigger }: Turn): void {
  if (trigger === "Manual") {
    const others = record.requests?.filter((request) => request.scheduledTime !== scheduledTime);
    record.requests = others?.length ? others : undefined;
  } else {
    record.waiting = record.waiting.filter((time) => time !== scheduledTime);
  }
}

export function requeue(record: JobRecord, { scheduledTime, trigger, payload }: Turn): void {
  if (trigger === "Manual") {
    const requests = [...(record.requests ?? []), { scheduledTime, payload }];
    record.requests = requests.sort((a, b) => a.scheduledTime - b.scheduledTime);
  } else {
    record.waiting = [...record.waiting, scheduledTime].sort((a, b) => a - b);
  }
}

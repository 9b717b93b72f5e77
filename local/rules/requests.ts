// The manual runs and reruns that a user asks for.
import { InputError } from "../../core/errors.js";
import { verdictAt, type Member } from "../../core/policy/chain/member.js";
import { checkRerunInChain } from "../../core/policy/chain/rerun.js";
import { whereToResume, type Resumption } from "../../core/policy/chain/resume.js";
import { occurrenceToRerun, type Past } from "../../core/policy/rerun.js";
import { refusalOfTrigger } from "../../core/requests.js";
import { floorTo, MINUTE } from "../../core/time.js";
import type { WrittenTime } from "../../core/written-time.js";
import { firstRecord } from "./claim.js";
import type { LocalJob } from "./job.js";
import { headOf, jobsBelow } from "./link.js";
import { memberOf } from "./members.js";
import { askedAt, openIn, requestsOf, requeue } from "./queue.js";
import { recordOf, type JobRecord, type State, type Turn } from "./state.js";
import { streakOf } from "./streak.js";
import { identityOf } from "./verdicts.js";

export interface RerunRequest extends Pick<Turn, "by" | "only"> {
  at?: WrittenTime;
  /** All of the file. */
  jobs?: LocalJob[];
}

/** Queues a manual run. */
export function addRequest(
  state: State,
  job: LocalJob,
  now: number,
  details: Pick<Turn, "payload" | "by" | "only"> = {},
): Turn {
  const record = recordWithRoom(state, job, now);
  const turn: Turn = { scheduledTime: unusedTime(state, now), trigger: "Manual", ...details };
  requeue(record, turn);
  return turn;
}

/** Queues an occurrence again: the one at this time, or else the latest that failed or was missed. */
export function addRerun(state: State, job: LocalJob, now: number, { at, by, only, jobs = [job] }: RerunRequest): Turn {
  const record = recordWithRoom(state, job, now);
  const time = occurrenceToRerun(pastOf(state, job, jobs, now), at);
  const members = new Map(jobs.map(({ id, options }) => [id, memberOf(id, options, recordOf(state, id))]));
  const find = (id: string): Member | undefined => members.get(id);
  const below = only ? [] : jobsBelow(job, jobs).flatMap(({ id }) => find(id) ?? []);
  checkRerunInChain(find(job.id)!, time, below, find);

  const movedFrom = Date.parse(verdictAt(record.runs, time)?.movedFrom ?? "") || undefined;
  const rerunAt = unusedTime(state, now);
  const turn: Turn = { scheduledTime: Date.parse(time), trigger: "Rerun", rerunAt, by, only, movedFrom };
  requeue(record, turn);
  return turn;
}

/** For a rerun that names no time: the latest failure in the job or below it. `undefined` if no job is below it. */
export function resumptionOf(
  state: State,
  job: LocalJob,
  jobs: LocalJob[],
): Resumption<Member & { job: LocalJob }> | undefined {
  const asMember = (each: LocalJob): Member & { job: LocalJob } => ({
    ...memberOf(each.id, each.options, recordOf(state, each.id)),
    job: each,
  });
  const below = jobsBelow(job, jobs).map(asMember);
  return below.length > 0 ? whereToResume(asMember(job), below, headOf(job, jobs).calendar) : undefined;
}

/** A step has the occurrences of its chain's head. */
function pastOf(state: State, job: LocalJob, jobs: LocalJob[], now: number): Past {
  const record = recordOf(state, job.id) ?? firstRecord(job, now);
  const { runs, watermark, firstSeenAt = 0, inChainSince = floorTo(MINUTE, firstSeenAt), waves } = record;
  const { lastFailure, consecutiveFailures } = streakOf(record, now);
  const { calendar } = headOf(job, jobs);
  return {
    name: job.name,
    calendar,
    runs,
    lastFailure,
    consecutiveFailures,
    open: openIn(record).map((run) => identityOf(job.id, run)),
    accountedFor: [inChainSince - 1, Math.min(waves ? Date.parse(waves.watermark) : watermark, now)],
    lacksBackfill: true,
  };
}

function recordWithRoom(state: State, job: LocalJob, now: number): JobRecord {
  // A job that no scheduler has seen yet owes no occurrences until one does.
  const timing = { schedule: "manual", timeZone: job.options.timeZone };
  const record = recordOf(state, job.id) ?? { ...firstRecord(job, now, state.resetAt), timing };
  state.jobs[job.id] = record;
  const refusal = refusalOfTrigger(requestsOf(record).length);
  if (refusal) throw new InputError(refusal);
  return record;
}

/** Among all jobs, since two requests may meet further down a chain. */
function unusedTime({ jobs }: State, now: number): number {
  const taken = new Set(Object.values(jobs).flatMap(openIn).map(askedAt));
  let time = now;
  while (taken.has(time)) time++;
  return time;
}

// Warns once of a Job that keeps this job's occurrences from starting.
import { isAtGate, releasedAt } from "../../cronjob/jobs.js";
import { createdAt } from "../../kubernetes.js";
import { alertsOf } from "../../policy/alerts.js";
import type { Warning } from "../../policy/warnings.js";
import type { Ledger } from "../../resource/ledger.js";
import type { OpenRun } from "../../resource/status.js";
import { formatTime, SECOND } from "../../time.js";
import { confirmHolders, holdersOf, jobNameOf, namesOf, obstacleOf, type HoldersInput } from "../admission/holders.js";
import { lesseeOf } from "../admission/leases.js";
import type { Effects } from "../effects.js";
import type { LockObservation } from "../observation.js";
import type { Situation } from "../situation.js";

/** A Job that kept the occurrence at this time from starting. */
export interface Blocking {
  holder: string;
  time: number;
}

export type OverrunInput = HoldersInput & Pick<Situation, "spec" | "lock" | "poolOf" | "silence">;

export function watchForOverrun(
  input: OverrunInput,
  known: Ledger["blocked"],
  blockings: Blocking[],
  active: OpenRun[],
): Effects & { blocked?: Ledger["blocked"]; warning?: Warning } {
  const { spec, now } = input;
  // A Job that went round the gate is a second holder. Turning to it would forget that the first was warned of.
  const staysWithKnown = known?.warned && input.lock && namesOf(holdersOf(input, input.lock)).includes(known.holder);
  const blocking = staysWithKnown ? undefined : blockings[0];
  const holder = blocking?.holder ?? known?.holder;
  const lock = holder === undefined ? undefined : contestedBy(input, holder);
  const blocked = lock && blocking && holder !== known?.holder ? begin(input, lock, blocking) : known;
  if (holder === undefined || !blocked || !lock) return {};
  const { since } = blocked;
  const holders = holdersOf(input, lock);
  const isRunning = namesOf(holders).includes(holder);
  if (!isRunning && lesseeOf(lock)?.metadata.name !== holder) return {};
  // Nobody need be told of a run that is being stopped.
  const isStopping = active.some(({ jobName, stopping }) => jobName === holder && stopping);
  if (blocked.warned || isStopping || input.silence) return { blocked, wakeTimes: holders.wakeTimes };

  // A holder that is itself kept from running will not end by waiting, so that is told at once.
  const obstacle = obstacleOf(holder, active, lock);
  const warnAt = Date.parse(since) + alertsOf(spec).overrunAfterSeconds * SECOND;
  if (!obstacle && (now < warnAt || !isRunning)) return { blocked, wakeTimes: [warnAt, ...holders.wakeTimes] };

  const message = obstacle
    ? `The Job ${holder} cannot run, and has blocked later runs since ${since}. ${obstacle}`
    : `The Job ${holder} is still running, and has blocked later runs since ${since}.`;
  const run = { scheduledTime: since, trigger: "Schedule", jobName: holder, message } as const;
  return {
    lookups: confirmHolders(input, lock, [holder]),
    blocked: { ...blocked, warned: true },
    warning: { run, notice: "Overrun" },
  };
}

/** The lock that the Job holds or, in its place, the pool of which it has a slot. */
function contestedBy({ spec, lock, poolOf }: OverrunInput, holder: string): LockObservation | undefined {
  const pool = spec.pool && poolOf(spec.pool.name);
  if (!pool || !namesOf(pool).includes(holder)) return lock;
  return { ...pool, peers: pool.peers.map((scheduledJob) => ({ scheduledJob })) };
}

function begin(input: OverrunInput, lock: LockObservation, { holder, time }: Blocking): Ledger["blocked"] {
  // Count from when the holder started: a queued occurrence may be days older.
  return { holder, since: formatTime(Math.max(time, startOf(input, lock, holder))) };
}

function startOf({ jobs, now }: OverrunInput, lock: LockObservation, holder: string): number {
  const job = [...jobs, ...lock.jobs].find(({ metadata }) => metadata.name === holder);
  if (job) return isAtGate(job) ? now : releasedAt(job);
  // A pod may outlast its Job.
  const pod = lock.pods.find((other) => jobNameOf(other) === holder);
  return pod ? createdAt(pod) : now;
}

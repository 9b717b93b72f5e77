// Takes runs from the queue, as far as their locks, their pools and the workers allow.
import { MINUTE } from "../../core/time.js";
import type { Start } from "./books.js";
import { outlineOf, type LocalJob } from "./job.js";
import { blockerOf, knownAmong, lineOf, type KnownJob } from "./line.js";
import { inPoolOrder, poolsOf, type Pool } from "./pools.js";
import { dequeue, expiryOf, requeue } from "./queue.js";
import { runIdOf } from "./run-id.js";
import type { JobRecord, State, Turn } from "./state.js";

/** A job whose minutes were claimed this recently has a scheduler, which will come for its waiting runs. */
const ATTENDED_WITHIN = 2 * MINUTE;

/** What the books do for a round. */
export interface Terms {
  /** How many runs may start. */
  limit: number;
  owner: string;
  isDisabled: (job: LocalJob) => boolean;
  /** Whether any scheduler should try it now. */
  mayStart: (job: LocalJob, turn: Turn) => boolean;
  /** Whether this scheduler is the one to start it. */
  isOwn: (job: LocalJob, turn: Turn) => boolean;
  wakeAt: (time: number) => void;
  /** Both get a run that has left the queue. */
  expire: (job: LocalJob, turn: Turn) => void;
  holdBack: (job: LocalJob, turn: Turn, holder: string) => void;
}

/** Goes down the line once. */
export function startRound(state: State, jobs: LocalJob[], now: number, terms: Terms): Start[] {
  const known = knownAmong(jobs, state);
  const pools = poolsOf(jobs, state);
  const starts: Start[] = [];
  const reserved = new Map<Pool, number>();
  const full = new Set<Pool>();
  for (const { job, record, turn } of inPoolOrder(lineOf(known, terms.isDisabled, now))) {
    if (now >= expiryOf(job, turn)) {
      dequeue(record, turn);
      terms.expire(job, turn);
      continue;
    }
    if (starts.length >= terms.limit || !terms.mayStart(job, turn)) continue;
    const blocker = blockerOf(job, turn, known);
    const pool = pools.get(job.options.pool?.name);
    if (!terms.isOwn(job, turn)) {
      // Another scheduler will start it. Keep its slot free, or a later run would overtake it.
      const keptUntil = record.watermark + ATTENDED_WITHIN;
      if (pool && !blocker && now < keptUntil) {
        reserved.set(pool, (reserved.get(pool) ?? 0) + 1);
        terms.wakeAt(keptUntil);
      }
      continue;
    }
    dequeue(record, turn);
    if (blocker) {
      meetLock({ job, record }, turn, blocker, now, terms);
    } else if (pool && pool.holders.length + (reserved.get(pool) ?? 0) >= pool.size) {
      const { inLineSince = now } = turn;
      requeue(record, { ...turn, inLineSince });
      if (!full.has(pool) && !reserved.has(pool)) noteFirstInLine(record, pool, inLineSince);
      full.add(pool);
    } else {
      const run = { ...turn, startTime: now, owner: terms.owner, job: outlineOf(job), pool: job.options.pool };
      record.running.push(run);
      record.queuedAt = now;
      if (record.blocked?.isPool) record.blocked = undefined;
      pool?.holders.push({ id: job.id, run });
      starts.push({ job, run });
    }
  }
  return starts;
}

function meetLock({ job, record }: KnownJob, turn: Turn, blocker: Start, now: number, { holdBack }: Terms): void {
  if (replaces(job, turn, blocker, now)) {
    blocker.run.replacedBy ??= turn.scheduledTime;
    requeue(record, { ...turn, isReplacing: true });
  } else {
    noteBlocked(record, blocker, turn);
    holdBack(job, turn, `a run of ${blocker.job.name}`);
  }
}

/** Whether the run that has the lock is to stop for this one. Only a fresh occurrence replaces, and only its own job's run. */
function replaces(job: LocalJob, { trigger, scheduledTime }: Turn, { job: holder, run }: Start, now: number): boolean {
  if (holder !== job || trigger !== "Schedule") return false;
  const isOlder = run.scheduledTime < scheduledTime && run.startTime !== now;
  return run.replacedBy !== undefined || (job.options.whenLocked === "Replace" && isOlder);
}

function noteBlocked(record: JobRecord, { job, run }: Start, turn: Turn): void {
  const holder = runIdOf(job.id, run);
  // Count from when the holder started: a queued occurrence may be days older.
  const since = Math.max(turn.dueTime ?? turn.rerunAt ?? turn.scheduledTime, run.startTime);
  if (record.blocked?.holder !== holder || record.blocked.isPool) record.blocked = { holder, since };
}

/** Only the first in line is noted as blocked, so a pool that stands still brings one warning and not one for each job. */
function noteFirstInLine(record: JobRecord, { holders }: Pool, inLineSince: number): void {
  const { id, run } = holders.reduce((last, each) => (each.run.startTime >= last.run.startTime ? each : last));
  const holder = runIdOf(id, run);
  const { blocked } = record;
  if (blocked && (!blocked.isPool || blocked.holder === holder)) return;
  record.blocked = { holder, since: Math.max(inLineSince, run.startTime), isPool: true };
}

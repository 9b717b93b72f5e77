// Whether a job may take a free lock now.
import { isGated } from "../cronjob/gate.js";
import { lockIdOn } from "../cronjob/labels.js";
import { createdAt, type CronJob, type Job } from "../kubernetes.js";
import type { Ledger } from "../resource/ledger.js";
import type { OpenRun } from "../resource/status.js";
import { SECOND } from "../time.js";
import { SETTLE, type Draft } from "./draft.js";
import { firstUnaccounted } from "./eras.js";
import { endedAt } from "../cronjob/jobs.js";

/** How long we leave a free lock to a job that should go first. */
const COURTESY = 10 * SECOND;

/** Whether no CronJob with the lock can still start a Job that bypasses the gate. */
export function areGatesClosed(draft: Draft, lockId: string): boolean {
  const peers = draft.observation.lockOf(lockId).peers.filter(({ cronJob }) => lockIdOn(cronJob) === lockId);
  return (
    isClosed(draft, draft.cronJob, draft.ledger) &&
    peers.every(({ scheduledJob, cronJob }) => isClosed(draft, cronJob, scheduledJob.status?.ledger))
  );
}

function isClosed(draft: Draft, cronJob: CronJob | undefined, ledger: Ledger | undefined): boolean {
  const era = ledger?.eras?.at(-1);
  if (!cronJob || !isGated(cronJob) || !ledger || !era?.gated) return false;
  // A tick from before may be on its way through the controller, with the template that it had then.
  const since = Date.parse(era.since);
  return draft.reached(since + SETTLE) && firstUnaccounted(ledger, since) === undefined;
}

/** Manual runs go first, and then the job that last ran longest ago, so that none starves. */
export function mustGiveWay(draft: Draft, lockId: string, run: OpenRun, job: Job): boolean {
  const { peers, jobs } = draft.observation.lockOf(lockId);
  const mine = rank(run.trigger === "Manual", draft.ledger, draft.scheduledJob.metadata.name);
  const isOutranked = peers.some(({ scheduledJob: { metadata, status } }) => {
    if (!status?.ledger) return false;
    const waiting = status.active?.filter(({ admitted }) => !admitted) ?? [];
    const isManual = waiting.some(({ trigger }) => trigger === "Manual");
    const isPaused = status.ledger.eras?.at(-1)?.pause !== undefined;
    // The Jobs of one tick arrive a moment apart.
    const isDue = !isPaused && (waiting.length > 0 || firstUnaccounted(status.ledger, draft.now) !== undefined);
    return (isManual || isDue) && rank(isManual, status.ledger, metadata.name) < mine;
  });
  const freeSince = Math.max(
    createdAt(job),
    draft.observation.watchingSince,
    ...jobs.map(endedAt).filter(Number.isFinite),
  );
  return isOutranked && !draft.reached(freeSince + COURTESY);
}

function rank(isManual: boolean, { lastAdmitted = "0" }: Ledger, name: string): string {
  return `${isManual ? 0 : 1} ${lastAdmitted} ${name}`;
}

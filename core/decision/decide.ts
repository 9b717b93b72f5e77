import stableStringify from "safe-stable-stringify";
import { Calendar } from "../calendar/calendar.js";
import type { Status } from "../resource/status.js";
import { formatTime, SECOND } from "../time.js";
import { strayJobOf } from "./adoption.js";
import { notifyOfVerdict, warnOfOverrun } from "./alerts.js";
import {
  announceConditions,
  deliveryHealth,
  forbiddenRecipients,
  NOT_ALLOWED,
  readiness,
  setCondition,
  stateOf,
} from "./conditions.js";
import { syncCronJob, type CronJobSync } from "./cronjob.js";
import { Draft } from "./draft.js";
import { noteCronJob } from "./eras.js";
import { runGate } from "./gate.js";
import { addToHistory, announceRun, asEntries } from "./history.js";
import type { Observation } from "./observation.js";
import { accountForOccurrences } from "./occurrences.js";
import { settle } from "./outbox.js";
import { refusalKey, type Plan } from "./plan.js";
import { disposableJobs } from "./prune.js";
import { acceptRequests } from "./requests.js";
import { trackJobs } from "./runs.js";
import { endStuckRuns } from "./stuck.js";
import { relistActiveJobs } from "./ticks.js";

/** We do not watch foreign CronJobs, so nothing tells us when one makes way. */
const CONFLICT_RECHECK = 30 * SECOND;

/** The operator's one decision: what to do next about a ScheduledJob. */
export function decide(observation: Observation, now: number): Plan {
  if (observation.scheduledJob.metadata.deletionTimestamp) return {};
  const draft = new Draft(observation, now);

  const stored = { ...draft.ledger };
  noteCronJob(draft);
  const mustSaveFirst = draft.ledger.eras !== stored.eras || draft.ledger.lastFired !== stored.lastFired;
  const { write, ...sync } = syncCronJob(draft);
  if (write && !mustSaveFirst) return { write };
  if (!write) describe(draft, sync);

  const stray = strayJobOf(draft);
  if (stray) return { write: stray };

  trackJobs(draft);
  acceptRequests(draft);
  accountForOccurrences(draft);
  // The gate and the lock are those of the CronJob, which is about to change.
  if (!write) runGate(draft);
  endStuckRuns(draft);
  warnOfOverrun(draft);
  recordVerdicts(draft);
  return planOf(draft);
}

function describe(draft: Draft, { problem, isPinned }: CronJobSync): void {
  const { observation, status, cronJob, ledger, now } = draft;
  const before = status.conditions ?? [];
  const stillTrue = before.filter(({ reason }) => reason !== NOT_ALLOWED || forbiddenRecipients(observation));
  const delivery = deliveryHealth(observation);
  const notified = delivery?.status === "False" ? delivery : (forbiddenRecipients(observation) ?? delivery);
  status.conditions = [readiness(observation, problem), notified]
    .filter((finding) => finding !== undefined)
    .reduce((all, finding) => setCondition(all, finding, now), stillTrue);
  draft.events.push(...announceConditions(before, status.conditions));
  status.outbox = settle(status.outbox ?? [], observation.receipts, observation.installation.allowedDomains);
  status.observedGeneration = draft.scheduledJob.metadata.generation;
  status.state = stateOf(observation, problem);
  status.disabled = observation.disabled;
  status.pinned = isPinned || undefined;

  const era = ledger.eras?.at(-1);
  const nextRun = era && !era.pause ? Calendar.of(era).next(now) : Infinity;
  status.nextRunTime = cronJob && nextRun < Infinity ? formatTime(nextRun) : undefined;
  draft.reached(nextRun);
  if (problem?.reason === "NameConflict") draft.reached(now + CONFLICT_RECHECK);
}

/** A verdict and the notifications that it owes go into one write, which stores both or neither. */
function recordVerdicts(draft: Draft): void {
  for (const run of asEntries(draft.verdicts)) {
    draft.status.runs = addToHistory(draft.status.runs, run);
    draft.events.push(announceRun(run));
    notifyOfVerdict(draft, run);
  }
}

function planOf(draft: Draft): Plan {
  const { lookup, ledger, active, events, verdicts, cronJob, jobs, observation } = draft;
  if (lookup) return { lookup };

  const status: Status = { ...draft.status, active: active.length > 0 ? active : undefined, ledger };
  if (stableStringify(status) !== stableStringify(draft.scheduledJob.status)) {
    // Forgetting a deleted Job is not worth a write of its own.
    ledger.recorded = ledger.recorded?.filter((uid) => observation.jobs.some(({ metadata }) => metadata.uid === uid));
    return { write: { kind: "writeStatus", status, events, verdicts } };
  }
  const writes = [
    cronJob && relistActiveJobs(cronJob, jobs),
    ...draft.writes,
    ...disposableJobs(draft).map((job) => ({ kind: "deleteJob", job }) as const),
  ];
  const write = writes.find((write) => write && !observation.refusals[refusalKey(write)]);
  return write ? { write } : { wakeAt: draft.wakeAt < Infinity ? draft.wakeAt : undefined };
}

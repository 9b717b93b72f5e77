// Turns the trigger and backfill annotations into active runs, each once.
import { Calendar } from "../calendar/calendar.js";
import { timingOf } from "../calendar/spread.js";
import { counted } from "../counted.js";
import { attempt, InputError } from "../errors.js";
import { ANNOTATIONS, runJobName } from "../names.js";
import { backfillRange, backfillTimes, requestHash, triggerPayload } from "../requests.js";
import { truncate } from "../text.js";
import { formatTime, SECOND } from "../time.js";
import type { Draft } from "./draft.js";

const REMEMBERED_REQUESTS = 50;
/** Each may hold a payload, and the status has to stay small. */
const WAITING_TRIGGERS_LIMIT = 10;

export function acceptRequests(draft: Draft): void {
  acceptTrigger(draft);
  acceptBackfill(draft);
  queueBackfill(draft);
}

/** The annotation's value, the first time that we see it. */
function takeRequest({ scheduledJob: { metadata, status }, ledger }: Draft, key: string): string | undefined {
  const value = metadata.annotations?.[key];
  if (value === undefined || ledger.requests?.includes(requestHash(key, value))) return undefined;
  // The other annotation may still be there, so its hash must not be pushed out.
  const kept = [requestHash(key, value), ...(ledger.requests ?? [])];
  const present = Object.entries(metadata.annotations ?? {}).map(([key, value]) => requestHash(key, value));
  ledger.requests = kept.filter((hash, index) => index < REMEMBERED_REQUESTS || present.includes(hash));
  const isRestored = status?.ledger !== undefined && status.ledger.uid !== metadata.uid;
  return isRestored ? undefined : value;
}

function acceptTrigger(draft: Draft): void {
  const value = takeRequest(draft, ANNOTATIONS.trigger);
  if (value === undefined) return;
  const { metadata, spec } = draft.scheduledJob;
  const run = {
    scheduledTime: formatTime(draft.now),
    trigger: "Manual",
    jobName: runJobName(metadata, "Manual", value),
  } as const;
  const refuse = (message: string): void =>
    void draft.verdicts.push({ ...run, verdict: "Failed", reason: "NeverStarted", message });

  const payload = attempt(() => triggerPayload(value, metadata.annotations?.[ANNOTATIONS.triggerPayload], spec.job));
  if (payload instanceof InputError) return refuse(truncate(`${ANNOTATIONS.triggerPayload}: ${payload.message}`));
  if (
    draft.active.filter(({ trigger, admitted }) => trigger === "Manual" && !admitted).length >= WAITING_TRIGGERS_LIMIT
  ) {
    return refuse(`${WAITING_TRIGGERS_LIMIT} manual runs are waiting already. Trigger it again when they have run.`);
  }
  draft.active.push({ ...run, payload });
}

function acceptBackfill(draft: Draft): void {
  const { ledger, scheduledJob, events, now } = draft;
  const annotation = scheduledJob.metadata.annotations?.[ANNOTATIONS.backfill];
  const request = annotation === undefined ? undefined : requestHash(ANNOTATIONS.backfill, annotation);
  if (ledger.backfill && ledger.backfill.request !== request) {
    const message = `The backfill was cancelled. Occurrences after ${ledger.backfill.after} are not run.`;
    events.push({ type: "Warning", reason: "BackfillCancelled", message });
    ledger.backfill = undefined;
  }
  const value = takeRequest(draft, ANNOTATIONS.backfill);
  if (value === undefined || request === undefined) return;

  const times = attempt(() => backfillTimes(Calendar.of(timingOf(scheduledJob)), backfillRange(value), now));
  if (times instanceof InputError) {
    events.push({ type: "Warning", reason: "BackfillRefused", message: truncate(times.message) });
    return;
  }
  const [first, last] = [Math.min(...times), Math.max(...times)];

  ledger.backfill = { request, ...timingOf(scheduledJob), after: formatTime(first - SECOND), to: formatTime(last) };
  const message = `Backfilling ${counted(times.length, "run")}, from ${formatTime(first)} to ${formatTime(last)}.`;
  events.push({ type: "Normal", reason: "BackfillAccepted", message });
}

/** One run at a time, which keeps them in order and the status small. */
function queueBackfill(draft: Draft): void {
  const { ledger, active, scheduledJob } = draft;
  const { backfill } = ledger;
  if (!backfill || active.some(({ trigger }) => trigger === "Backfill")) return;
  const time = Calendar.of(backfill).next(Date.parse(backfill.after));
  const scheduledTime = formatTime(time);
  const jobName = runJobName(scheduledJob.metadata, "Backfill", [backfill.request, time]);
  active.push({ scheduledTime, trigger: "Backfill", jobName });
  ledger.backfill = time < Date.parse(backfill.to) ? { ...backfill, after: scheduledTime } : undefined;
}

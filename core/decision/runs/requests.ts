// Turns the trigger and backfill annotations into runs, each once.
import { Calendar } from "../../calendar/calendar.js";
import { timingOf } from "../../calendar/spread.js";
import { counted } from "../../counted.js";
import { attempt, InputError } from "../../errors.js";
import { storedSize } from "../../json.js";
import { ANNOTATIONS, runJobName } from "../../names.js";
import { neverStarted } from "../../policy/outcomes.js";
import {
  backfillRange,
  backfillTimes,
  refusalOfTrigger,
  requestHash,
  requestOn,
  triggerPayload,
} from "../../requests.js";
import type { Ledger } from "../../resource/ledger.js";
import { truncate } from "../../text.js";
import { formatTime, SECOND } from "../../time.js";
import type { Effects } from "../effects.js";
import type { Announcement } from "../plan.js";
import type { Situation } from "../situation.js";
import { transition, type RunState } from "./run.js";

const REMEMBERED_REQUESTS = 50;
/** The status holds a payload until its run has a Job. This is room for three of the largest. */
const WAITING_PAYLOADS_BYTES = 200 * 1024;

type Input = Pick<Situation, "scheduledJob" | "now">;

export interface Requested extends Effects {
  ledger: Ledger;
  runs: RunState[];
}

export function acceptRequests(input: Input, before: Ledger, runs: RunState[]): Requested {
  const trigger = takeRequest(input, before, ANNOTATIONS.trigger);
  const manual = trigger.value === undefined ? [] : [manualRun(input, trigger.value, runs)];

  const backfill = takeRequest(input, trigger.ledger, ANNOTATIONS.backfill);
  const kept = cancelIfWithdrawn(input, backfill.ledger.backfill);
  const begun = backfill.value === undefined ? undefined : beginBackfill(input, backfill.value);
  const { progress, queued } = queueBackfill(input, (begun ?? kept).progress, runs);
  return {
    ledger: { ...backfill.ledger, backfill: progress },
    runs: [...runs, ...manual, ...queued],
    events: [kept.event, begun?.event].filter((event) => event !== undefined),
  };
}

/** The annotation's value, the first time that we see it. */
export function takeRequest(
  { scheduledJob: { metadata, status } }: Input,
  ledger: Ledger,
  key: string,
): { ledger: Ledger; value?: string } {
  const value = requestOn(metadata, key);
  if (value === undefined || ledger.requests?.includes(requestHash(key, value))) return { ledger };
  // The other annotations may still be there, so their hashes must not be pushed out.
  const present = Object.entries(metadata.annotations ?? {}).map(([key, value]) => requestHash(key, value));
  const requests = [requestHash(key, value), ...(ledger.requests ?? [])].filter(
    (hash, index) => index < REMEMBERED_REQUESTS || present.includes(hash),
  );
  const isRestored = status?.ledger !== undefined && status.ledger.uid !== metadata.uid;
  return { ledger: { ...ledger, requests }, value: isRestored ? undefined : value };
}

function manualRun({ scheduledJob: { metadata, spec }, now }: Input, value: string, others: RunState[]): RunState {
  const jobName = runJobName(metadata, "Manual", value);
  const run: RunState = { state: "queued", scheduledTime: formatTime(now), trigger: "Manual", jobName };
  const refuse = (message: string): RunState =>
    transition(run, { type: "drop", outcome: { jobName, ...neverStarted(truncate(message)) } });

  const payload = attempt(() => triggerPayload(value, metadata.annotations?.[ANNOTATIONS.triggerPayload], spec.job));
  if (payload instanceof InputError) return refuse(`${ANNOTATIONS.triggerPayload}: ${payload.message}`);
  const waiting = others.filter(
    ({ trigger, state }) => trigger === "Manual" && (state === "queued" || state === "atGate"),
  );
  const refusal = refusalOfTrigger(waiting.length);
  if (refusal) return refuse(refusal);
  const payloads = waiting.flatMap((other) => (other.state === "queued" ? (other.payload ?? []) : []));
  if (payload !== undefined && payloads.length > 0 && storedSize([...payloads, payload]) > WAITING_PAYLOADS_BYTES) {
    return refuse("The waiting runs' payloads would pass 200 KB. Trigger it again when they have run.");
  }
  return { ...run, payload };
}

interface Backfill {
  progress: Ledger["backfill"];
  event?: Announcement;
}

function cancelIfWithdrawn({ scheduledJob }: Input, progress: Backfill["progress"]): Backfill {
  if (!progress) return { progress };
  const value = requestOn(scheduledJob.metadata, ANNOTATIONS.backfill);
  if (value !== undefined && requestHash(ANNOTATIONS.backfill, value) === progress.request) return { progress };
  const message = `The backfill was cancelled. Occurrences after ${progress.after} are not run.`;
  return { progress: undefined, event: { type: "Warning", reason: "BackfillCancelled", message } };
}

function beginBackfill({ scheduledJob, now }: Input, value: string): Backfill {
  const times = attempt(() => backfillTimes(Calendar.of(timingOf(scheduledJob)), backfillRange(value), now));
  if (times instanceof InputError) {
    return {
      progress: undefined,
      event: { type: "Warning", reason: "BackfillRefused", message: truncate(times.message) },
    };
  }
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const request = requestHash(ANNOTATIONS.backfill, value);
  const message = `Backfilling ${counted(times.length, "run")}, from ${formatTime(first)} to ${formatTime(last)}.`;
  return {
    progress: { request, ...timingOf(scheduledJob), after: formatTime(first - SECOND), to: formatTime(last) },
    event: { type: "Normal", reason: "BackfillAccepted", message },
  };
}

/** One run at a time, which keeps them in order and the status small. */
function queueBackfill(
  { scheduledJob }: Input,
  progress: Backfill["progress"],
  runs: RunState[],
): Backfill & { queued: RunState[] } {
  if (!progress || runs.some(({ trigger, state }) => trigger === "Backfill" && state !== "ended"))
    return { progress, queued: [] };
  const time = Calendar.of(progress).next(Date.parse(progress.after));
  const scheduledTime = formatTime(time);
  const jobName = runJobName(scheduledJob.metadata, "Backfill", [progress.request, time]);
  return {
    progress: time < Date.parse(progress.to) ? { ...progress, after: scheduledTime } : undefined,
    queued: [{ state: "queued", scheduledTime, trigger: "Backfill", jobName }],
  };
}

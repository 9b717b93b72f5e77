import { attempt, InputError } from "../../errors.js";
import { storedSize } from "../../json.js";
import { ANNOTATIONS, runJobName } from "../../names.js";
import { neverStarted } from "../../policy/outcomes.js";
import { isOnly, refusalOfTrigger, triggerPayload } from "../../requests.js";
import { isAwaited } from "../../resource/runs.js";
import { truncate } from "../../text.js";
import { formatTime } from "../../time.js";
import { transition, type RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import type { Request } from "./take.js";

/** The status holds a payload until its run has a Job. This is room for three of the largest. */
const WAITING_PAYLOADS_BYTES = 200 * 1024;

export function manualRun(
  { scheduledJob: { metadata, spec }, now }: Pick<Situation, "scheduledJob" | "now">,
  { value, by }: Request,
  others: RunState[],
): RunState {
  const jobName = runJobName(metadata, "Manual", value);
  const only = isOnly(value) || undefined;
  const run: RunState = { state: "queued", scheduledTime: formatTime(now), trigger: "Manual", jobName, by, only };
  const refuse = (message: string): RunState =>
    transition(run, { type: "drop", outcome: { jobName, ...neverStarted(truncate(message)) } });

  const payload = attempt(() => triggerPayload(value, metadata.annotations?.[ANNOTATIONS.triggerPayload], spec.job));
  if (payload instanceof InputError) return refuse(`${ANNOTATIONS.triggerPayload}: ${payload.message}`);
  const waiting = awaitedAmong(others);
  const refusal = refusalOfTrigger(waiting.length);
  if (refusal) return refuse(refusal);
  const payloads = waiting.flatMap((other) => (other.state === "queued" ? (other.payload ?? []) : []));
  if (payload !== undefined && payloads.length > 0 && storedSize([...payloads, payload]) > WAITING_PAYLOADS_BYTES) {
    return refuse("The waiting runs' payloads would pass 200 KB. Trigger it again when they have run.");
  }
  return { ...run, payload, hasOwnPayload: payload !== undefined };
}

/** The manual runs and reruns that still wait. */
export function awaitedAmong(runs: RunState[]): RunState[] {
  return runs.filter((run) => isAwaited(run) && (run.state === "queued" || run.state === "atGate"));
}

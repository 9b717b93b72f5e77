import { finished } from "node:stream/promises";
import { causeOf, request } from "../net/request.js";
import { PayloadError, prepareCall, type HttpCall } from "./http-call.js";
import { log } from "./log.js";
import { endedBy, EXIT_CODE, type Outcome } from "./outcome.js";
import { residentMemoryOf } from "./process-tree.js";
import { onSignals, STOP_SIGNALS, wasToldToStop } from "./signals.js";

export async function runHttpJob(payload: string | undefined): Promise<Outcome> {
  try {
    const outcome = await perform(prepareCall(payload, process.env));
    // This job runs inside run-job, so run-job's memory is the job's.
    return { ...outcome, stopped: wasToldToStop(), peakMemoryBytes: residentMemoryOf(process.pid)?.peakBytes };
  } catch (error) {
    if (error instanceof PayloadError) return { exitCode: EXIT_CODE.usage, error: error.message };
    throw error;
  }
}

async function perform(call: HttpCall): Promise<Outcome> {
  const interruption = new AbortController();
  const interrupt = (outcome: Outcome): void => interruption.abort(outcome);
  const stopListening = onSignals(STOP_SIGNALS, (signal) => interrupt(endedBy(signal)));
  const deadline = setTimeout(() => {
    interrupt(failure(call, `did not finish within ${call.timeoutSeconds} s`));
  }, call.timeoutSeconds * 1000);
  try {
    const status = await send(call, interruption.signal);
    log("info", `${describe(call)} answered ${status}`, { status });
    return judge(call, status);
  } catch (error) {
    if (interruption.signal.aborted) return interruption.signal.reason as Outcome;
    return failure(call, `failed: ${causeOf(error)}`);
  } finally {
    clearTimeout(deadline);
    stopListening();
  }
}

async function send({ url, method, headers, body }: HttpCall, signal: AbortSignal): Promise<number> {
  const response = await request(url, { method, headers, body, signal });
  // The server may be at work until its response ends, and hanging up could cancel that.
  await finished(response.resume());
  signal.throwIfAborted();
  return response.statusCode!;
}

function judge(call: HttpCall, status: number): Outcome {
  const expected = call.expectedStatuses?.includes(status) ?? (status >= 200 && status < 300);
  if (expected) return { exitCode: 0 };
  return failure(call, `answered ${status}, expected ${call.expectedStatuses?.join(" or ") ?? "2xx"}`);
}

function failure(call: HttpCall, what: string): Outcome {
  return { exitCode: EXIT_CODE.failure, error: `${describe(call)} ${what}` };
}

/** The origin alone: a token can be in the query, and a webhook's is in the path. */
function describe({ method, url }: HttpCall): string {
  return `${method} ${url.origin}`;
}

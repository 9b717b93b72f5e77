import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { finished } from "node:stream/promises";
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
    // When every address of a host fails, the error has a code and no message.
    const { message, code } = error as NodeJS.ErrnoException;
    return failure(call, `failed: ${message || code}`);
  } finally {
    clearTimeout(deadline);
    stopListening();
  }
}

/** Not `fetch`, which refuses some ports and gives up on a response after five minutes, whatever the timeout. */
async function send({ url, method, headers, body }: HttpCall, signal: AbortSignal): Promise<number> {
  const client = url.protocol === "https:" ? https : http;
  // Node works out the length only for the methods that usually have a body.
  const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method, headers: { ...headers, ...length }, signal, agent: false };
    client.request(url, options, resolve).on("error", reject).end(body);
  });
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

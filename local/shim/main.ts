// The shim: the process that sees one run through, and keeps its log and its result. It outlives its scheduler, as a
// pod outlives the operator.
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.js";
import { SECOND } from "../../core/time.js";
import { log } from "../../runner/log.js";
import { onSignals, STOP_SIGNALS } from "../../runner/signals.js";
import { isDiskFull } from "../store/files.js";
import { RunFolder, type Result } from "../store/run-folder.js";
import type { Orders } from "./orders.js";
import { run } from "./run.js";

/** How long a reader has for the last of the output, once we are told to stop. */
const FLUSH_MS = 2 * SECOND;
/** A stop is a file and no signal, so that it holds whatever becomes of the command that asked for it. */
const STOP_POLL_MS = 500;

async function main(): Promise<void> {
  // The scheduler reads these, and may die.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const orders = (await json(process.stdin)) as Orders;
  const folder = new RunFolder(orders.runFolder);

  const stopping = new AbortController();
  const { signal: stop } = stopping;
  onSignals(STOP_SIGNALS, () => stopping.abort());
  const watch = setInterval(() => folder.stopRequest() && stopping.abort(), STOP_POLL_MS).unref();
  if (folder.takeTicket()) await leave(folder, await run(orders, folder, stop), stop);
  clearInterval(watch);

  const exitSoon = (): unknown => setTimeout(() => process.exit(), FLUSH_MS).unref();
  if (stop.aborted) exitSoon();
  else stop.addEventListener("abort", exitSoon);
}

/** The result has its room reserved, but a file system that copies on write may still want more. */
async function leave(folder: RunFolder, result: Result, stop: AbortSignal): Promise<void> {
  while (true) {
    try {
      return folder.leaveResult(result);
    } catch (error) {
      if (!isDiskFull(error) || (stop.aborted && !folder.stopRequest())) throw error;
    }
    await sleep(SECOND);
  }
}

main().catch((error: unknown) => {
  log("error", `A run's shim failed: ${messageOf(error)}`);
  process.exitCode = 1;
});

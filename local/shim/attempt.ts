import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { LOCAL_ENVIRONMENT, type RunSummary } from "../../core/runner-contract.js";
import { SECOND } from "../../core/time.js";
import { guardGroup, type DismissGuard } from "../../runner/guard.js";
import { endedBy, type Exit } from "../../runner/outcome.js";
import { ABORT_SIGNAL } from "../../runner/signals.js";
import type { LogWriter } from "../logs/write.js";
import { forward } from "./forward.js";
import type { Orders } from "./orders.js";

/** From SIGTERM to SIGKILL. It is longer than what run-job gives a job that is written as code. */
const STOP_GRACE_MS = 10 * SECOND;
/** A process that the job left behind may hold its output open for ever. */
const OUTPUT_GRACE_MS = 2 * SECOND;
/** A longer delay would make a timer fire at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

type Summary = Omit<RunSummary, "durationMs">;

/** Runs one run-job process, and keeps and passes on its output. It rejects if that cannot be started. */
export async function runAttempt(
  orders: Orders,
  summaryFile: string,
  log: LogWriter,
  stop: AbortSignal,
): Promise<Summary> {
  await rm(summaryFile, { force: true });
  let dismissGuard: DismissGuard | undefined;
  try {
    const env = { ...orders.env, [LOCAL_ENVIRONMENT.summaryFile]: summaryFile };
    const child = spawn(process.execPath, orders.args, { env, stdio: ["ignore", "pipe", "pipe"], detached: true });
    if (child.pid) dismissGuard = guardGroup(child.pid, ABORT_SIGNAL);
    const closed = new Promise((resolve) => child.once("close", resolve));
    await once(child, "spawn");

    const hurries = (["stdout", "stderr"] as const).flatMap((name) => {
      child[name].on("data", (chunk: Buffer) => log.append(chunk));
      return orders.isQuiet ? [] : forward(child[name], process[name]);
    });
    const hurry = (): void => hurries.forEach((act) => act());

    const timers: NodeJS.Timeout[] = [];
    let interruption: Pick<Summary, "stopped" | "timedOut"> | undefined;
    const interrupt = (cause: typeof interruption): void => {
      if (interruption) return;
      interruption = cause;
      hurry();
      child.kill("SIGTERM");
      timers.push(setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS));
    };
    const onStop = (): void => interrupt({ stopped: true });
    if (stop.aborted) onStop();
    stop.addEventListener("abort", onStop);
    const { timeoutSeconds } = orders;
    if (timeoutSeconds) {
      timers.push(setTimeout(interrupt, Math.min(timeoutSeconds * SECOND, LONGEST_DELAY_MS), { timedOut: true }));
    }

    const [code, signal] = (await once(child, "exit")) as Exit;
    stop.removeEventListener("abort", onStop);
    timers.forEach(clearTimeout);
    hurry();
    await Promise.race([closed, sleep(OUTPUT_GRACE_MS, undefined, { ref: false })]);
    child.stdout.destroy();
    child.stderr.destroy();

    // The exit code decides. The summary only adds to it, and a full disk may have kept it from being written.
    const summary = await readSummary(summaryFile);
    const hadEnded = summary?.stopped === false;
    return { ...summary, ...(signal ? endedBy(signal) : { exitCode: code }), ...(!hadEnded && interruption) };
  } finally {
    await dismissGuard?.();
  }
}

/** A run-job that was killed leaves none, or half of one. */
function readSummary(path: string): Promise<RunSummary | undefined> {
  return readFile(path, "utf8")
    .then((text) => JSON.parse(text) as RunSummary)
    .catch(() => undefined);
}

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { LOCAL_ENVIRONMENT, type RunSummary } from "../../core/runner-contract.js";
import { SECOND, timerDelayOf } from "../../core/time.js";
import { guardGroup } from "../../runner/guard.js";
import { log } from "../../runner/log.js";
import { endedBy, type Exit } from "../../runner/outcome.js";
import { ABORT_SIGNAL } from "../../runner/signals.js";
import type { LogWriter } from "../logs/write.js";
import type { RunFolder } from "../store/run-folder.js";
import { forward } from "./forward.js";
import type { Orders } from "./orders.js";
import { abandon, openPipes, type Pipe } from "./pipes.js";
import { noteDescendants } from "./strays.js";

/** From SIGTERM to SIGKILL. It is longer than what run-job gives a job that is written as code. */
const STOP_GRACE_MS = 10 * SECOND;
/** A process that the job left behind may hold its output open for ever. */
const OUTPUT_GRACE_MS = 2 * SECOND;

type Summary = Omit<RunSummary, "durationMs">;
type Interruption = Pick<Summary, "stopped" | "timedOut">;

/** Runs one run-job process, and keeps and passes on its output. It rejects if that cannot be started. */
export async function runAttempt(
  orders: Orders,
  folder: RunFolder,
  writer: LogWriter,
  stop: AbortSignal,
): Promise<Summary> {
  await rm(folder.summary, { force: true });
  const pipes = await openPipes(folder.path);
  const drained = Promise.allSettled(pipes.map(({ reader }) => once(reader, "close")));
  const hurries = pipes.flatMap(({ name, reader }) => {
    reader.on("data", (chunk: Buffer) => writer.append(chunk));
    return orders.isQuiet ? [] : forward(reader, process[name]);
  });
  const hurry = (): void => hurries.forEach((act) => act());

  try {
    const child = startRunJob(orders, folder, pipes);
    let endStrays: (() => Promise<void>) | undefined;
    const { exit, interruption } = await untilExit(child, orders.timeoutSeconds, stop, () => {
      hurry();
      if (child.pid !== undefined && folder.stopRequest()) endStrays = noteDescendants(child.pid);
    });
    await endStrays?.();
    const [code, signal] = exit;
    // A run-job that was killed has left no summary. One that is there is that of a run-job which the job started.
    if (signal) return { ...endedBy(signal), ...interruption };
    // The exit code decides. The summary only adds to it, and a full disk may have kept it from being written.
    const summary = await readSummary(folder.summary);
    const hadEnded = summary?.stopped === false;
    return { ...summary, exitCode: code, ...(!hadEnded && interruption) };
  } finally {
    hurry();
    await Promise.race([drained, sleep(OUTPUT_GRACE_MS, undefined, { ref: false })]);
    for (const pipe of pipes) abandon(pipe, (error) => log("warn", "Nothing reads a daemon's output", { error }));
  }
}

function startRunJob({ args, env }: Orders, { summary }: RunFolder, pipes: Pipe[]): ChildProcess {
  const writers = pipes.map(({ writer }) => writer);
  try {
    return spawn(process.execPath, args, {
      env: { ...env, [LOCAL_ENVIRONMENT.summaryFile]: summary },
      stdio: ["ignore", ...writers],
      detached: true,
    });
  } finally {
    for (const writer of writers) closeSync(writer);
  }
}

/** Ends the child on a timeout or a stop, and when this process dies. */
async function untilExit(
  child: ChildProcess,
  timeoutSeconds: number | undefined,
  stop: AbortSignal,
  onInterruption: () => void,
): Promise<{ exit: Exit; interruption?: Interruption }> {
  const dismissGuard = child.pid === undefined ? undefined : guardGroup(child.pid, ABORT_SIGNAL);
  const timers: NodeJS.Timeout[] = [];
  let interruption: Interruption | undefined;
  const interrupt = (cause: Interruption): void => {
    if (interruption) return;
    interruption = cause;
    onInterruption();
    child.kill("SIGTERM");
    timers.push(setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS));
  };

  const onStop = (): void => interrupt({ stopped: true });
  if (stop.aborted) onStop();
  stop.addEventListener("abort", onStop);
  if (timeoutSeconds) timers.push(setTimeout(interrupt, timerDelayOf(timeoutSeconds), { timedOut: true }));
  try {
    const exit = (await once(child, "exit")) as Exit;
    return { exit, interruption };
  } finally {
    stop.removeEventListener("abort", onStop);
    timers.forEach(clearTimeout);
    await dismissGuard?.();
  }
}

/** A full disk leaves none, or half of one. */
function readSummary(path: string): Promise<RunSummary | undefined> {
  return readFile(path, "utf8")
    .then((text) => JSON.parse(text) as RunSummary)
    .catch(() => undefined);
}

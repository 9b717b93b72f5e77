import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Start } from "./rules/books.js";
import { LOCAL_ENVIRONMENT, RUN_ENVIRONMENT, type RunSummary } from "../core/runner-contract.js";
import { formatTime, MINUTE, SECOND } from "../core/time.js";
import { readLogTail } from "../notify/log-tail.js";
import { runJobPath } from "../runner/jobs-file/run-job-path.js";
import { endedBy, type Exit } from "../runner/outcome.js";
import type { LocalOptions } from "./options.js";

/** A process that the job left behind may hold its output open for ever. */
const OUTPUT_GRACE_MS = 2 * SECOND;

export interface Attempt {
  summary: Omit<RunSummary, "durationMs">;
  logTail: string;
}

/** Runs one run-job process, and passes its output on. `stop` sends it SIGTERM. */
export async function runAttempt(start: Start, paths: LocalOptions, stop: AbortSignal): Promise<Attempt> {
  const scratch = await mkdtemp(join(tmpdir(), "cronward-"));
  const summaryFile = join(scratch, "summary.json");
  try {
    const args = [runJobPath(), start.job.name, "--jobs", paths.jobs, "--state-dir", paths.stateDir];
    const { exit, logTail } = await runNode(args, environmentOf(start, summaryFile), stop);
    return { summary: { ...(await readSummary(summaryFile)), ...exit }, logTail };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function environmentOf({ job, run }: Start, summaryFile: string): NodeJS.ProcessEnv {
  return {
    ...process.env,
    ...job.environment,
    [RUN_ENVIRONMENT.runId]: `${job.id}-${run.scheduledTime / MINUTE}`,
    [RUN_ENVIRONMENT.scheduledTime]: formatTime(run.scheduledTime),
    [LOCAL_ENVIRONMENT.summaryFile]: summaryFile,
  };
}

async function runNode(
  args: string[],
  env: NodeJS.ProcessEnv,
  stop: AbortSignal,
): Promise<{ exit: Pick<RunSummary, "exitCode" | "signal">; logTail: string }> {
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = new Promise((resolve) => child.once("close", resolve));
  await once(child, "spawn");

  const output = new PassThrough();
  const logTail = readLogTail(output);
  for (const name of ["stdout", "stderr"] as const) {
    child[name].on("data", (chunk: Buffer) => {
      process[name].write(chunk);
      output.write(chunk);
    });
  }

  const terminate = (): boolean => child.kill("SIGTERM");
  if (stop.aborted) terminate();
  stop.addEventListener("abort", terminate);
  const [code, signal] = (await once(child, "exit")) as Exit;
  stop.removeEventListener("abort", terminate);

  await Promise.race([closed, sleep(OUTPUT_GRACE_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  output.end();
  const exit = signal ? endedBy(signal) : { exitCode: code };
  return { exit, logTail: await logTail };
}

/** A run-job that was killed leaves none, or half of one. */
function readSummary(path: string): Promise<RunSummary | undefined> {
  return readFile(path, "utf8")
    .then((text) => JSON.parse(text) as RunSummary)
    .catch(() => undefined);
}

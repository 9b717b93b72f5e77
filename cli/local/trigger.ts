import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.js";
import { checkPayload } from "../../core/resource/limits.js";
import { describeEnd } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import { Destinations } from "../../local/delivery/destinations.js";
import { Lifetime } from "../../local/lifetime.js";
import type { LocalOptions } from "../../local/options.js";
import { addRequest, requestsOf } from "../../local/rules/queue.js";
import { runIdOf } from "../../local/rules/run-id.js";
import { recordOf, type JobRecord } from "../../local/rules/state.js";
import { warnOfGaps } from "../../local/schedule.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { isAlive } from "../../runner/process-identity.js";
import { print, tell } from "../output.js";
import { exitCodeOf } from "../verdicts.js";
import { findJob, jobsFileOf } from "./jobs.js";
import { FOLLOW_MS, logPrinter } from "./logs.js";

/** Any run waits for a moment. */
const QUIET_WAIT_MS = 2000;

export interface TriggerOptions extends LocalOptions {
  wait?: boolean;
  payload?: unknown;
}

/** A ticker has the user, the folder and the environment that the job is meant for, so it is left to one if possible. */
export async function trigger(name: string, { wait, payload, ...options }: TriggerOptions): Promise<void> {
  const { job, jobs } = await findJob(name, options);
  if (payload !== undefined) checkPayload({ job: job.options.job, payload });
  const [directory, destinations] = [new StateDirectory(options.stateDir), new Destinations(process.env)];
  const record = (): JobRecord | undefined => recordOf(directory.read(), job.id);
  const hasTicker = (): boolean => isAlive(record()?.ticker ?? "");

  const isLeftToTicker = hasTicker();
  if (!isLeftToTicker) assertMayRunHere(directory);
  const turn = await directory.update((state) => addRequest(state, job, Date.now(), JSON.stringify(payload)));
  const runId = runIdOf(job.id, turn);
  const news = `Triggered ${name}. Its run is ${runId}.`;
  if (isLeftToTicker && !wait) return print(news);
  tell(isLeftToTicker ? news : `${news} No ticker is running, so it runs here.`);

  const isThisRun = ({ scheduledTime }: { scheduledTime: number }): boolean => scheduledTime === turn.scheduledTime;
  const printMore = logPrinter(directory, job.id, runId);
  let verdict: Run | undefined;
  let tellOfWaitAt = performance.now() + QUIET_WAIT_MS;
  const isOpen = (): boolean => {
    const current = record();
    verdict ??= current?.runs.find(({ jobName }) => jobName === runId);
    printMore();
    const isWaiting = current !== undefined && requestsOf(current).some(isThisRun);
    if (isWaiting && performance.now() > tellOfWaitAt) {
      tell("It waits for its lock, or for a worker.");
      tellOfWaitAt = Infinity;
    }
    return isWaiting || (current?.running.some(isThisRun) ?? false);
  };

  while (isOpen() && hasTicker()) await sleep(FOLLOW_MS);
  if (isOpen()) {
    assertMayRunHere(directory);
    warnOfGaps([job], destinations);
    const settings = { jobsFile: jobsFileOf(options).path, triggeredRunId: runId };
    await new Lifetime(jobs, directory, destinations, settings).live({ staysOn: isOpen });
  }

  if (isOpen()) throw new InputError(`${runId} has no verdict yet, and is left to the next scheduler.`);
  if (!verdict) throw new InputError(`${runId} has left the job's history.`);
  tell(describeEnd(verdict));
  process.exitCode = exitCodeOf(verdict);
}

/** The job would have root's rights, and leave files that its own user cannot remove. */
function assertMayRunHere({ path }: StateDirectory): void {
  const owner = statSync(path, { throwIfNoEntry: false })?.uid;
  if (process.getuid?.() !== 0 || !owner) return;
  throw new InputError(`No ticker is running, and ${path} is not root's. Run this as its owner: sudo -u '#${owner}' …`);
}

// `local run` and `local ticker`.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.js";
import type { LocalJob } from "./rules/job.js";
import { recordOf } from "./rules/state.js";
import { floorTo, MINUTE, SECOND } from "../core/time.js";
import { log } from "../runner/log.js";
import { onSignals, STOP_SIGNALS } from "../runner/signals.js";
import { Announcer } from "./announcer.js";
import type { LocalOptions, TickerOptions } from "./options.js";
import { loadJobs } from "./jobs.js";
import { Scheduler } from "./scheduler.js";
import { smtpSettingsOf } from "./smtp-url.js";
import { describeDisabled, StateDirectory } from "./state-directory.js";

export async function runOnce(options: LocalOptions): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  if (await isPaused(directory)) return;
  await withScheduler(directory, options, (scheduler) => scheduler.tick());
}

export async function runTicker(options: TickerOptions): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  await withScheduler(directory, options, async (scheduler) => {
    // On the monotonic clock, which setting the time does not move.
    const end = performance.now() + (options.maxRuntime ?? Infinity) * SECOND;
    const tick = async (): Promise<void> => {
      if (!(await isPaused(directory))) await scheduler.tick();
    };

    // A fault at the start is likely one of the setup, and ends the command. A later one, such as a full disk, may pass.
    let minute = floorTo(MINUTE, Date.now());
    await tick();
    while (!scheduler.closed.aborted && performance.now() < end) {
      const wait = Math.min(minute + MINUTE - Date.now(), MINUTE, end - performance.now());
      await sleep(Math.max(0, wait), undefined, { signal: scheduler.closed }).catch(() => {});
      if (scheduler.closed.aborted || floorTo(MINUTE, Date.now()) === minute) continue;
      minute = floorTo(MINUTE, Date.now());
      await tick().catch((error: unknown) => scheduler.reportTrouble(messageOf(error)));
    }
    scheduler.close();
  });
}

async function isPaused(directory: StateDirectory): Promise<boolean> {
  const disabled = await directory.notePause();
  if (disabled) log("info", describeDisabled(disabled));
  return disabled !== undefined;
}

/** Returns when `drive` has, and the runs and their mails are done. */
async function withScheduler(
  directory: StateDirectory,
  options: TickerOptions,
  drive: (scheduler: Scheduler) => Promise<void>,
): Promise<void> {
  const announcer = new Announcer(smtpSettingsOf(process.env), directory.path);
  const jobs = await loadJobs(options.jobs);
  jobs.forEach(warnOfIgnoredOptions);

  const scheduler = new Scheduler(jobs, directory, announcer, options);
  const stopHandlingSignals = onSignals(STOP_SIGNALS, () => scheduler.stop());
  try {
    await drive(scheduler);
  } finally {
    await scheduler.idle();
    stopHandlingSignals();
    await announcer.close();
  }
  if (scheduler.closed.aborted) tellWhatWaits(jobs, directory);
  if (scheduler.hadTrouble) process.exitCode = 1;
}

function warnOfIgnoredOptions({ name, ignored }: LocalJob): void {
  if (ignored.length > 0) log("warn", `${name} sets what only applies on a cluster: ${ignored.join(", ")}.`);
}

function tellWhatWaits(jobs: LocalJob[], directory: StateDirectory): void {
  const state = directory.read();
  const names = jobs.filter(({ id }) => recordOf(state, id)?.waiting.length).map(({ name }) => name);
  if (names.length > 0) log("warn", `Runs of these jobs wait for the next scheduler: ${names.join(", ")}.`);
}

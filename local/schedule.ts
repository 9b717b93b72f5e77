// `local run` and `local ticker`.
import { counted } from "../core/counted.js";
import { messageOf } from "../core/errors.js";
import { floorTo, MINUTE, SECOND } from "../core/time.js";
import { log } from "../runner/log.js";
import { Destinations } from "./delivery/destinations.js";
import { JobsFileWatch, type JobsFile } from "./jobs-file.js";
import { Lifetime } from "./lifetime.js";
import type { LocalOptions, TickerOptions } from "./options.js";
import type { LocalJob } from "./rules/job.js";
import { problemOf } from "./rules/link.js";
import { pausesOfAll } from "./rules/marks.js";
import { disagreementsAmong } from "./rules/pools.js";
import { waitingIn } from "./rules/queue.js";
import { recordOf } from "./rules/state.js";
import { mayOweWarning } from "./rules/warnings.js";
import { StateDirectory } from "./store/state-directory.js";

export async function runOnce(file: JobsFile, { stateDir }: LocalOptions): Promise<void> {
  const directory = new StateDirectory(stateDir);
  const destinations = new Destinations(process.env);
  // A pause may be for a deployment, during which the file does not load. What is owed is still sent.
  const isPaused = pausesOfAll({ pausesOfAll: directory.marks.readPauses() }, Date.now()).length > 0;
  const watch = isPaused ? undefined : new JobsFileWatch(file);
  const jobs = await (watch ? watch.load() : loadForWarnings(file, directory));
  warnOfGaps(jobs, destinations);

  const lifetime = new Lifetime(jobs, directory, destinations, {
    jobsFile: file.path,
    isOutdated: () => watch?.isOutdated() ?? false,
  });
  const { scheduler } = lifetime;
  scheduler.beginMinute();
  await lifetime.live({
    staysOn: () => (scheduler.awaitsReload || scheduler.awaitsReplaced) && scheduler.failingSince === undefined,
    // When its runs end, perhaps hours later, it starts those that waited for them. So it must follow edits too.
    beforeEachLook: () => watch?.check((edited) => (scheduler.jobs = edited)),
  });
  if (scheduler.isClosed) tellWhatWaits(scheduler.jobs, directory);
}

/** A pause that was forgotten is what noSuccessForSeconds is for, so the file is read once that is due. */
async function loadForWarnings(file: JobsFile, directory: StateDirectory): Promise<LocalJob[]> {
  if (!mayOweWarning(directory.readUnlessDamaged(), Date.now())) return [];
  try {
    return await file.load();
  } catch (error) {
    log("error", `An alert may be due, and waits until the jobs file loads: ${messageOf(error)}`);
    return [];
  }
}

export async function runTicker(file: JobsFile, options: TickerOptions): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  const destinations = new Destinations(process.env);
  const watch = new JobsFileWatch(file);
  const jobs = await watch.load();
  warnOfGaps(jobs, destinations);
  log("info", `Scheduling ${counted(jobs.length, "job")} of ${file.path}, with the state in ${directory.path}.`);

  const lifetime = new Lifetime(jobs, directory, destinations, {
    ...options,
    jobsFile: file.path,
    isTicker: true,
    isOutdated: () => watch.isOutdated(),
  });
  const { scheduler } = lifetime;
  const onEdit = (edited: LocalJob[]): void => {
    log("info", `${file.path} has changed, and now has ${counted(edited.length, "job")}.`);
    warnOfGaps(edited, destinations);
    scheduler.jobs = edited;
    scheduler.beginMinute();
    lifetime.wake();
  };

  // On the monotonic clock, which setting the time does not move.
  const end = performance.now() + (options.maxRuntime ?? Infinity) * SECOND;
  let minute = floorTo(MINUTE, Date.now());
  scheduler.beginMinute();
  await lifetime.live({
    staysOn: () => true,
    beforeEachLook() {
      if (performance.now() >= end) {
        scheduler.isClosed = true;
        return;
      }
      watch.check(onEdit);
      const last = minute;
      minute = floorTo(MINUTE, Date.now());
      if (minute !== last) scheduler.beginMinute();
    },
  });
  tellWhatWaits(scheduler.jobs, directory);
}

/** @param leftToScheduler Channels that the scheduler has, and tells when it next looks in. */
export function warnOfGaps(jobs: LocalJob[], destinations: Destinations, leftToScheduler: string[] = []): void {
  for (const job of jobs) {
    const { name, ignored } = job;
    const problem = problemOf(job, Date.now());
    if (problem) log("error", `${name} is not ready: ${problem.message}`);
    if (ignored.length > 0) log("warn", `${name} sets what only applies on a cluster: ${ignored.join(", ")}.`);
  }
  for (const disagreement of disagreementsAmong(jobs)) log("warn", disagreement);
  for (const gap of destinations.gapsFor(jobs, leftToScheduler)) log("warn", gap);
}

function tellWhatWaits(jobs: LocalJob[], directory: StateDirectory): void {
  const state = directory.read();
  const hasWaiting = ({ id }: LocalJob): boolean => {
    const record = recordOf(state, id);
    return record !== undefined && waitingIn(record).length > 0;
  };
  const names = jobs.filter(hasWaiting).map(({ name }) => name);
  if (names.length > 0) log("warn", `Runs of these jobs wait for the next scheduler: ${names.join(", ")}.`);
}

// Which run a stop is for.
import { InputError } from "../errors.js";
import { someOf } from "../text.js";

export interface Stoppable {
  jobName: string;
  isRunning: boolean;
}

/** Without a name it is the one that runs or, if none does, the one that waits. It never guesses among several. */
export function runToStop<T extends Stoppable>(name: string, open: T[], wanted?: string): T {
  const namesOf = (runs: T[]): string => someOf(runs.map(({ jobName }) => jobName));
  if (wanted !== undefined) {
    const run = open.find(({ jobName }) => jobName === wanted);
    if (run) return run;
    const others = open.length > 0 ? `These are: ${namesOf(open)}.` : `Nor is any other run of ${name}.`;
    throw new InputError(`The run ${wanted} is not running or waiting. ${others}`);
  }
  const running = open.filter(({ isRunning }) => isRunning);
  const candidates = running.length > 0 ? running : open;
  const [run] = candidates;
  if (!run) throw new InputError(`${name} is not running, and no run waits. There is nothing to stop.`);
  if (candidates.length === 1) return run;
  const state = running.length > 0 ? "running" : "waiting";
  throw new InputError(
    `${candidates.length} runs of ${name} are ${state}. Name one with --run: ${namesOf(candidates)}.`,
  );
}

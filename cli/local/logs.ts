import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.js";
import { logFolderOf } from "../../local/logs/layout.js";
import { WHAT_IS_KEPT } from "../../local/logs/prune.js";
import { LogReader } from "../../local/logs/read.js";
import type { LocalOptions } from "../../local/options.js";
import { runIdOf } from "../../local/rules/run-id.js";
import { recordOf, type State } from "../../local/rules/state.js";
import { isOwnerAlive } from "../../local/store/owner.js";
import { RunFolder } from "../../local/store/run-folder.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { logOutputFor } from "../log-output.js";
import { tell } from "../output.js";
import { idOf } from "./jobs.js";

export const FOLLOW_MS = 250;

export interface LogsOptions extends LocalOptions {
  follow?: boolean;
  run?: string;
}

export async function logs(name: string, options: LogsOptions): Promise<void> {
  const directory = new StateDirectory(options.stateDir);
  const state = directory.read();
  const id = await idOf(name, state, options);
  let runId = options.run ?? latestRunOf(state, id);
  if (!runId && !options.follow) throw new InputError(`${name} has no run with a log. Wait for one with -f.`);
  if (!runId) tell(`Waiting for ${name} to run.`);
  while (!runId) {
    await sleep(FOLLOW_MS);
    runId = latestRunOf(directory.read(), id);
  }

  const log = new LogPrinter(directory, id, runId);
  while (options.follow && goesOn(directory, id, runId)) {
    log.printMore();
    await sleep(FOLLOW_MS);
  }
  if (log.printMore()) return log.end();
  if (goesOn(directory, id, runId)) return tell(`${runId} is starting, and has no log yet.`);
  throw new InputError(`${name} has no log of the run "${runId}". ${WHAT_IS_KEPT}`);
}

export class LogPrinter {
  private readonly reader?: LogReader;
  private readonly output: ReturnType<typeof logOutputFor>;

  constructor(
    directory: StateDirectory,
    id: string,
    readonly runId: string,
  ) {
    const folder = logFolderOf(directory.logs, id, runId);
    this.reader = folder ? new LogReader(folder) : undefined;
    this.output = logOutputFor(recordOf(directory.read(), id)?.timing ?? {});
  }

  /** Prints what has come since the last call, and says whether there is a log. */
  printMore(): boolean {
    const news = this.reader?.read();
    if (news) write(this.output.add(news));
    return news !== undefined;
  }

  /** Only now is it certain that a last line has no end. */
  end(): void {
    write(this.output.end());
  }
}

function write(shown: Buffer | string): void {
  if (shown.length > 0) process.stdout.write(shown);
}

function latestRunOf(state: State, id: string): string | undefined {
  const { running = [], runs = [] } = recordOf(state, id) ?? {};
  const last = running.at(-1);
  if (last) return runIdOf(id, last);
  const started = runs.filter(({ jobName, startTime }) => jobName && startTime);
  return started.toSorted((a, b) => b.startTime!.localeCompare(a.startTime!))[0]?.jobName;
}

/** It may have ended with no scheduler there to say so. */
function goesOn(directory: StateDirectory, id: string, runId: string): boolean {
  const run = recordOf(directory.read(), id)?.running.find((run) => runIdOf(id, run) === runId);
  return run !== undefined && (isOwnerAlive(run) || RunFolder.of(directory.runs, id, run).hasLivingShim());
}

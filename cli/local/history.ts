import type { Run } from "../../core/resource/status.js";
import { formatTime } from "../../core/time.js";
import type { LocalOptions } from "../../local/options.js";
import { runIdOf } from "../../local/rules/run-id.js";
import { recordOf, type State } from "../../local/rules/state.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import type { OutputOptions } from "../options.js";
import { printData, printTable, tell } from "../output.js";
import { runCells, runHeadings } from "../verdicts.js";
import { idOf } from "./jobs.js";

export async function history(name: string | undefined, options: LocalOptions & OutputOptions): Promise<void> {
  const state = new StateDirectory(options.stateDir).read();
  if (name === undefined) return historyOfAll(state, options);
  const id = await idOf(name, state, options);
  const verdicts = recordOf(state, id)?.runs ?? [];
  if (options.output) return printData(verdicts, options.output);
  const runs = [...openRuns(state, id), ...verdicts];
  if (runs.length === 0) return tell(`${name} has no verdict yet.`);
  printTable(runHeadings("RUN"), runs.map(runCells));
}

function historyOfAll(state: State, { output, stateDir }: LocalOptions & OutputOptions): void {
  const runs = Object.entries(state.jobs)
    .flatMap(([name, record]) =>
      [...(output ? [] : openRuns(state, name)), ...record.runs].map((run) => ({ name, ...run })),
    )
    .sort((a, b) => b.scheduledTime.localeCompare(a.scheduledTime));
  if (output) return printData(runs, output);
  if (runs.length === 0) return tell(`The state in ${stateDir} has no verdict yet.`);
  printTable(
    ["NAME", ...runHeadings("RUN")],
    runs.map((run) => [run.name, ...runCells(run)]),
  );
}

/** Those that have started and have no verdict yet, newest first. */
function openRuns(state: State, id: string): Omit<Run, "verdict">[] {
  return (recordOf(state, id)?.running ?? []).toReversed().map((run) => ({
    scheduledTime: formatTime(run.scheduledTime),
    trigger: run.trigger,
    jobName: runIdOf(id, run),
    message: `Started at ${formatTime(run.startTime)}, and has no verdict yet.`,
  }));
}

import type { LocalOptions } from "../../local/options.js";
import { recordOf } from "../../local/rules/state.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import type { OutputOptions } from "../options.js";
import { printData, printTable, tell } from "../output.js";
import { historyTable } from "../views/history.js";
import { Viewer } from "./job-view.js";
import { idOf } from "./jobs.js";

export interface HistoryOptions extends LocalOptions, OutputOptions {
  includeOpen?: boolean;
}

export async function history(name: string | undefined, options: HistoryOptions): Promise<void> {
  const viewer = new Viewer(new StateDirectory(options.stateDir));
  const ids = name === undefined ? Object.keys(viewer.state.jobs) : [await idOf(name, viewer.state, options)];
  if (options.output) return printData(dataOf(viewer, ids, name === undefined, options), options.output);

  const histories = ids.map((id) => viewer.historyOf(id));
  const { headings, rows } = historyTable(histories, {
    now: viewer.now,
    idHeading: "RUN",
    hasNames: name === undefined,
  });
  if (rows.length === 0) return tell(`${name ?? `The state in ${options.stateDir}`} has no verdict yet.`);
  printTable(headings, rows);
}

function dataOf(viewer: Viewer, ids: string[], hasNames: boolean, { includeOpen }: HistoryOptions): object[] {
  const runsOf = (id: string): { scheduledTime: string }[] => {
    // Scripts take the first entry for the last verdict.
    if (!includeOpen) return recordOf(viewer.state, id)?.runs ?? [];
    const { active, runs } = viewer.historyOf(id);
    return [...active.toReversed(), ...runs];
  };
  if (!hasNames) return ids.flatMap(runsOf);
  return ids
    .flatMap((name) => runsOf(name).map((run) => ({ name, ...run })))
    .sort((a, b) => b.scheduledTime.localeCompare(a.scheduledTime));
}

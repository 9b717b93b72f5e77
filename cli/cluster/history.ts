import type { ClusterOptions, OutputOptions } from "../options.js";
import { printData, printTable, tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { runCells, runHeadings } from "../verdicts.js";

export async function history(name: string, options: ClusterOptions & OutputOptions): Promise<void> {
  const runs = (await new Cluster(options).scheduledJob(name)).status?.runs ?? [];
  if (options.output) return printData(runs, options.output);
  if (runs.length === 0) return tell(`${name} has no verdict yet.`);
  printTable(runHeadings("JOB"), runs.map(runCells));
}

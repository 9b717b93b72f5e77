import { zoneOf } from "../../core/calendar/zone.js";
import type { ClusterOptions, OutputOptions } from "../options.js";
import { printData, printTable, tell } from "../output.js";
import { historyTable } from "../views/history.js";
import { Cluster } from "./cluster.js";
import { findWaits, viewOf } from "./job-view.js";

export interface HistoryOptions extends ClusterOptions, OutputOptions {
  includeOpen?: boolean;
}

export async function history(name: string, options: HistoryOptions): Promise<void> {
  const cluster = new Cluster(options);
  const job = await cluster.scheduledJob(name);
  // Scripts take the first entry for the last verdict.
  if (options.output && !options.includeOpen) return printData(job.status?.runs ?? [], options.output);

  const view = viewOf(job, { waitsOf: await findWaits(cluster, [job], cluster.namespace) });
  if (options.output) return printData([...view.active.toReversed(), ...view.runs], options.output);
  const { headings, rows } = historyTable([view], { now: Date.now(), idHeading: "JOB" });
  if (view.observed) {
    const since = zoneOf(view).show(job.metadata.creationTimestamp);
    tell(`${name} observes its CronJob. Runs that ended before ${since} are not recorded.`);
  }
  if (rows.length === 0) return tell(`${name} has no verdict yet.`);
  printTable(headings, rows);
}

import { zoneOf } from "../../core/calendar/zone.js";
import { keepOf } from "../../core/policy/keep.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ARCHIVE_FLAGS, type OutputOptions } from "../options.js";
import { printData, printTable, tell } from "../output.js";
import { historyTable } from "../views/history.js";
import type { RangeOptions } from "./archive/history.js";
import { Cluster } from "./cluster.js";
import { findWaits, viewOf } from "./job-view.js";

export interface HistoryOptions extends RangeOptions {
  includeOpen?: boolean;
}

export async function history(name: string | undefined, options: HistoryOptions): Promise<void> {
  const cluster = new Cluster(options);
  const { output, includeOpen } = options;
  const named = name === undefined ? undefined : { name, job: await cluster.findScheduledJob(name) };
  if (named?.job && output !== "csv" && ARCHIVE_FLAGS.every((flag) => options[flag] === undefined)) {
    return recentHistory(cluster, named.name, named.job, { output, includeOpen });
  }
  return (await import("./archive/history.js")).historyInRange(cluster, named, options);
}

async function recentHistory(
  cluster: Cluster,
  name: string,
  job: ScheduledJob,
  options: OutputOptions & Pick<HistoryOptions, "includeOpen">,
): Promise<void> {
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
  if (job.status?.archive && view.runs.length >= keepOf(job.spec).verdicts) {
    tell("The archive has earlier verdicts: add --since, such as --since 90d.");
  }
}

import type { ClusterOptions, OutputOptions } from "../options.js";
import { printData, printTable, tell, type Cell } from "../output.js";
import { withProgress } from "../progress.js";
import { Cluster } from "./cluster.js";
import { verdictCell } from "../verdicts.js";

export async function list(options: ClusterOptions & OutputOptions): Promise<void> {
  const cluster = new Cluster(options);
  const namespace = options.allNamespaces ? undefined : cluster.namespace;
  const stored = await withProgress("Listing the jobs", () => cluster.scheduledJobs(namespace));
  const jobs = stored.map(({ metadata, spec, status }) => ({
    namespace: metadata.namespace,
    name: metadata.name,
    schedule: spec.schedule,
    timeZone: spec.timeZone,
    lock: spec.lock,
    lockName: spec.lock ? (spec.lockName ?? metadata.name) : undefined,
    state: status?.state,
    lastVerdict: status?.runs?.[0]?.verdict,
    nextRunTime: status?.nextRunTime,
  }));
  if (options.output) return printData(jobs, options.output);
  if (jobs.length === 0) return tell(`There are no jobs${namespace ? ` in the namespace ${namespace}` : ""}.`);

  const shown = <T>(row: T[]): T[] => row.slice(namespace ? 1 : 0);
  printTable(
    shown(["NAMESPACE", "NAME", "SCHEDULE", "LOCK", "LOCK NAME", "STATE", "LAST VERDICT", "NEXT RUN"]),
    jobs.map((job) =>
      shown<Cell>([
        job.namespace,
        job.name,
        job.schedule.trim().replaceAll("\n", "; "),
        job.lock ? "yes" : "no",
        job.lockName,
        job.state,
        verdictCell(job.lastVerdict),
        job.nextRunTime,
      ]),
    ),
  );
}

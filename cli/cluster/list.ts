import { isObstacle } from "../../core/resource/runs.js";
import type { Status } from "../../core/resource/status.js";
import { ignoring } from "../../kube/api-error.js";
import type { ClusterOptions, OutputOptions } from "../options.js";
import { printData, printTable, tell, type Cell } from "../output.js";
import { withProgress } from "../progress.js";
import { verdictCell } from "../verdicts.js";
import { Cluster } from "./cluster.js";
import { describeRefusedStatus, statusRefusals } from "./refusals.js";
import { describeOverdue, describeWait, waitsAmong, whyNotReady, type WaitingRun } from "./waits.js";

/** What keeps a job from running. A job with nothing to say has none of them. */
interface Hindrances {
  statusRefused?: string;
  notReady?: ReturnType<typeof whyNotReady>;
  overdue?: Status["overdue"];
  waiting?: WaitingRun[];
}

export async function list(options: ClusterOptions & OutputOptions): Promise<void> {
  const cluster = new Cluster(options);
  const namespace = options.allNamespaces ? undefined : cluster.namespace;
  const [stored, refusalOf] = await withProgress("Listing the jobs", () =>
    Promise.all([cluster.scheduledJobs(namespace), statusRefusals(cluster, namespace).catch(ignoring(403))]),
  );
  const waitsOf = waitsAmong(stored);
  const jobs = stored.map((job) => {
    const { metadata, spec, status } = job;
    const waiting = waitsOf(job);
    return {
      namespace: metadata.namespace,
      name: metadata.name,
      schedule: spec.schedule,
      timeZone: spec.timeZone,
      lock: spec.lock,
      lockName: spec.lock ? (spec.lockName ?? metadata.name) : undefined,
      state: status?.state,
      lastVerdict: status?.runs?.[0]?.verdict,
      nextRunTime: status?.nextRunTime,
      statusRefused: refusalOf?.(job),
      notReady: whyNotReady(job),
      overdue: status?.overdue,
      waiting: waiting.length > 0 ? waiting : undefined,
    };
  });
  if (options.output) return printData(jobs, options.output);
  if (jobs.length === 0) return tell(`There are no jobs${namespace ? ` in the namespace ${namespace}` : ""}.`);

  const isAnyHindered = jobs.some(whyCell);
  const shown = <T>(row: T[]): T[] => row.slice(namespace ? 1 : 0, isAnyHindered ? undefined : -1);
  printTable(
    shown(["NAMESPACE", "NAME", "SCHEDULE", "LOCK", "LOCK NAME", "STATE", "LAST VERDICT", "NEXT RUN", "WHY"]),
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
        whyCell(job),
      ]),
    ),
  );
}

/** Of several waiting runs it shows one, and an obstacle before an ordinary wait. */
function whyCell({ statusRefused, notReady, overdue, waiting = [] }: Hindrances): string | undefined {
  const wait = waiting.find(isObstacle) ?? waiting[0];
  const reasons = [
    statusRefused && describeRefusedStatus(statusRefused),
    notReady && `${notReady.reason}: ${notReady.message}`,
    overdue && overdue.message !== notReady?.message && overdue.message !== wait?.message && describeOverdue(overdue),
    wait && !notReady?.message.includes(wait.message) && describeWait(wait),
  ];
  return reasons.filter(Boolean).join(" ") || undefined;
}

// What `cronward doctor` says of the archive.
import prettyMilliseconds from "pretty-ms";
import { owedBy } from "../../core/archive/owed.js";
import { SERVER } from "../../core/archive/reading.js";
import { counted } from "../../core/counted.js";
import { groupBy } from "../../core/group-by.js";
import { zoneOfJob } from "../../core/job-timing.js";
import { INSTALLATION } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { MINUTE } from "../../core/time.js";
import { keyOf } from "../../kube/resources.js";
import type { InstallationOptions } from "../options.js";
import { archiveHealth } from "./archive/server.js";
import { ArchiveTrouble } from "./archive/trouble.js";
import type { Cluster } from "./cluster.js";
import { ok, problem, warning, type Finding } from "./finding.js";
import type { Settings } from "./installation.js";

/** An entry is written within seconds. This allows for a crowd of them, and for this machine's clock. */
const LAG_LIMIT_MS = 5 * MINUTE;

/** Says nothing where there is no archive. The settings and the jobs are `undefined` for one who cannot read them. */
export async function checkArchive(
  cluster: Cluster,
  { operatorNamespace }: InstallationOptions,
  settings: Settings | undefined,
  jobs: ScheduledJob[] | undefined,
): Promise<Finding[]> {
  const hasArchive = settings ? Boolean(settings.data?.ARCHIVE_SECRET_DIR) : isArchived(jobs);
  if (hasArchive === false) return [];
  const namespace = settings?.metadata.namespace ?? operatorNamespace ?? INSTALLATION;
  const reach = await checkServer(cluster, namespace);
  if (!reach && !hasArchive) return [];
  const absence = `The namespace ${namespace} offers you no ${SERVER.name}`;
  return [
    reach ??
      (settings
        ? problem(`${absence}, so the archive cannot be read. Upgrade the chart, to restore its Service and Role.`)
        : warning(`${absence}, so it is not checked whether the archive can be read. Pass --operator-namespace.`)),
    ...(jobs ? checkOwed(jobs) : [warning("How far behind it is was not checked: the jobs cannot be listed.")]),
  ];
}

/** With an archive, every status says so. Without any status, only the server can tell. */
function isArchived(jobs: ScheduledJob[] = []): boolean | undefined {
  return jobs.some(({ status }) => status) ? jobs.some(({ status }) => status?.archive) : undefined;
}

async function checkServer(cluster: Cluster, namespace: string): Promise<Finding | undefined> {
  try {
    const health = await archiveHealth(cluster, namespace);
    if (!health) return undefined;
    return health.isReachable
      ? ok(`${SERVER.name} reaches the database.`)
      : problem(`${health.message} See: kubectl -n ${namespace} logs deployment/${SERVER.name}`);
  } catch (error) {
    if (!(error instanceof ArchiveTrouble)) throw error;
    return problem(`${error.message} See: kubectl -n ${namespace} describe deployment ${SERVER.name}`);
  }
}

export function checkOwed(jobs: ScheduledJob[], now = Date.now()): Finding[] {
  return [lagOf(jobs, now), ...failedWrites(jobs), ...jobs.flatMap(overflowsOf)];
}

function lagOf(jobs: ScheduledJob[], now: number): Finding {
  const owed = jobs.flatMap(owedBy);
  if (owed.length === 0) return ok("Nothing waits to be written.");
  const lag = owed.reduce((longest, { time }) => Math.max(longest, now - Date.parse(time)), 0);
  const age = prettyMilliseconds(lag, { secondsDecimalDigits: 0, unitCount: 2 });
  const facts = `${counted(owed.length, "entry waits", "entries wait")} to be written, the oldest for ${age}.`;
  return lag > LAG_LIMIT_MS ? warning(`It is behind: ${facts}`) : ok(facts);
}

/** An outage gives every job the same error, so each is told once. */
function failedWrites(jobs: ScheduledJob[]): Finding[] {
  return [...groupBy(jobs, ({ status }) => status?.archive?.error ?? "")].flatMap(([error, [first, ...others]]) => {
    if (!error || !first) return [];
    const more = others.length > 0 ? ` and ${counted(others.length, "other job")}` : "";
    return problem(`The entries of ${keyOf(first.metadata)}${more} cannot be written: ${error}`);
  });
}

function overflowsOf(job: ScheduledJob): Finding[] {
  return owedBy(job).flatMap(({ gap }) => {
    if (gap?.cause !== "Overflow") return [];
    const { show } = zoneOfJob(job);
    const lost = `${counted(gap.verdicts ?? 0, "verdict")} and ${counted(gap.actions ?? 0, "action")}`;
    const range = `from ${show(Date.parse(gap.from))} to ${show(Date.parse(gap.to))}`;
    return problem(
      `${keyOf(job.metadata)} had more to write than its status holds, so the archive will lack ${lost} ${range}.`,
    );
  });
}

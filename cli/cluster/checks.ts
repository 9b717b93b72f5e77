// What `cronward doctor` looks at.
import { ANNOTATIONS, INSTALLATION } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import type { Lease } from "../../kube/lease.js";
import { PATHS } from "../../kube/resources.js";
import type { InstallationOptions } from "../options.js";
import { checkArchive } from "./archive-check.js";
import type { Cluster } from "./cluster.js";
import { checkDashboard } from "./dashboard-check.js";
import type { Finding } from "./finding.js";
import { checkCrds, checkLeader, checkOperator, checkSmtp, checkZoneData } from "./installation-checks.js";
import { findSettings, type Settings } from "./installation.js";
import {
  checkAlerts,
  checkAnnotations,
  checkCronJobs,
  checkJobs,
  checkLocks,
  checkPools,
  checkRuns,
  checkStatuses,
  checkToggle,
} from "./job-checks.js";
import { statusRefusals } from "./refusals.js";
import { unobservedCronJobs } from "./unobserved.js";

/** By their names in the output, in its order. */
export function checksOf(cluster: Cluster, options: InstallationOptions): Record<string, () => Promise<Finding[]>> {
  const settings = readOnce(() => findSettings(cluster, options));
  // The first checks say why the settings cannot be read. The later ones do what they can without.
  const settingsIfReadable = (): Promise<Settings | undefined> => settings().catch(() => undefined);
  const lease = readOnce(async () =>
    cluster.client.find<Lease>(PATHS.leases((await settings()).metadata.namespace, INSTALLATION)),
  );
  const jobs = readOnce(() => cluster.scheduledJobs(options.namespace));
  return {
    crd: () => checkCrds(cluster),
    operator: async () => [await checkOperator(cluster, await settings())],
    leader: async () => [checkLeader(await settings(), await lease())],
    tzdata: async () => [
      checkZoneData((await lease())?.metadata.annotations?.[ANNOTATIONS.tzdata], process.versions.tz),
    ],
    smtp: async () => [checkSmtp(await settings())],
    toggle: async () => checkToggle(await settings(), await jobs()),
    jobs: async () => checkJobs(await settingsIfReadable(), await jobs()),
    cronjobs: async () => {
      // Without the CRD there are no jobs, and the checks above have said so.
      const known = async (): Promise<ScheduledJob[]> => (await jobs().catch(ignoring(404))) ?? [];
      const unobserved = await unobservedCronJobs(cluster, { namespace: options.namespace }, known);
      return checkCronJobs(await settingsIfReadable(), unobserved, options);
    },
    annotations: async () => checkAnnotations(await jobs()),
    alerts: async () => checkAlerts(await settingsIfReadable(), await jobs()),
    runs: async () => checkRuns(await jobs()),
    statuses: async () => checkStatuses(await jobs(), await statusRefusals(cluster, options.namespace)),
    locks: async () => checkLocks(await jobs()),
    // If the jobs cannot be listed, the checks above have said so.
    pools: async () => checkPools(await jobs().catch(() => [])),
    archive: async () =>
      checkArchive(cluster, options, await settingsIfReadable(), await jobs().catch(() => undefined)),
    dashboard: async () => checkDashboard(cluster, await settingsIfReadable()),
  };
}

/** Several checks share one request, and its failure too. */
function readOnce<T>(read: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= read());
}

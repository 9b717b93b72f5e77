// What `cronward doctor` looks at.
import type { V1CustomResourceDefinition, V1Deployment } from "@kubernetes/client-node";
import { leaderOf } from "../../client/leader.js";
import { zoneOf } from "../../core/calendar/zone.js";
import { findCollisions } from "../../core/collisions.js";
import { groupBy } from "../../core/group-by.js";
import { zoneOfJob } from "../../core/job-timing.js";
import type { CronJob } from "../../core/kubernetes.js";
import { ANNOTATIONS, CALENDAR_PLURAL, GROUP, INSTALLATION, PLURAL } from "../../core/names.js";
import { isObserved } from "../../core/observing.js";
import { describeEnd, isObstacle } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { specSchema } from "../../core/resource/spec.js";
import { describeSilence } from "../../core/silence.js";
import { withMessageIn } from "../../core/times-in-text.js";
import { describePause, pausesIn, pausesOn } from "../../core/toggle.js";
import { poolsAmong, whyNotReady } from "../../core/waits.js";
import { ignoring } from "../../kube/api-error.js";
import type { Lease } from "../../kube/lease.js";
import { keyOf, PATHS, pathsOf } from "../../kube/resources.js";
import manifest from "../../package.json" with { type: "json" };
import type { ClusterOptions, InstallationOptions } from "../options.js";
import { describeOverdue, describeRefusedStatus } from "../views/hindrances.js";
import { checkArchive } from "./archive-check.js";
import type { Cluster } from "./cluster.js";
import { checkDashboard } from "./dashboard-check.js";
import { ok, problem, warning, type Finding } from "./finding.js";
import { findSettings, isWatched, mayObserve, type Settings } from "./installation.js";
import { whyNobodyIsTold } from "./reach.js";
import { statusRefusals } from "./refusals.js";
import { describePassedBy } from "./toggle-scope.js";
import { describeUnobserved, observingCommand, unobservedCronJobs } from "./unobserved.js";

/** Allows for this machine's clock being a little off. */

export function checksOf(cluster: Cluster, options: InstallationOptions): Record<string, () => Promise<Finding[]>> {
  let found: Promise<Settings> | undefined;
  let listed: Promise<ScheduledJob[]> | undefined;
  const settings = (): Promise<Settings> => (found ??= findSettings(cluster, options));
  let read: Promise<Lease | undefined> | undefined;
  const lease = async (): Promise<Lease | undefined> =>
    (read ??= cluster.client.find(PATHS.leases((await settings()).metadata.namespace, INSTALLATION)));
  const jobs = (): Promise<ScheduledJob[]> => (listed ??= cluster.scheduledJobs(options.namespace));
  return {
    crd: () => checkCrds(cluster),
    operator: async () => [await checkOperator(cluster, await settings())],
    leader: async () => [checkLeader(await settings(), await lease())],
    tzdata: async () => [
      checkZoneData((await lease())?.metadata.annotations?.[ANNOTATIONS.tzdata], process.versions.tz),
    ],
    smtp: async () => [checkSmtp(await settings())],
    toggle: async () => checkToggle(await settings(), await jobs()),
    jobs: async () => checkJobs(await settings().catch(() => undefined), await jobs()),
    cronjobs: async () => {
      // Without the CRD there are no jobs, and the checks above have said so.
      const known = async (): Promise<ScheduledJob[]> => (await jobs().catch(ignoring(404))) ?? [];
      const unobserved = await unobservedCronJobs(cluster, { namespace: options.namespace }, known);
      return checkCronJobs(await settings().catch(() => undefined), unobserved, options);
    },
    annotations: async () => checkAnnotations(await jobs()),
    alerts: async () => checkAlerts(await settings().catch(() => undefined), await jobs()),
    runs: async () => checkRuns(await jobs()),
    statuses: async () => checkStatuses(await jobs(), await statusRefusals(cluster, options.namespace)),
    locks: async () => checkLocks(await jobs()),
    // If the jobs cannot be listed, the checks above have said so.
    pools: async () => checkPools(await jobs().catch(() => [])),
    archive: async () =>
      checkArchive(cluster, options, await settings().catch(() => undefined), await jobs().catch(() => undefined)),
    dashboard: async () => checkDashboard(cluster, await settings().catch(() => undefined)),
  };
}

export async function checkCrds({ client }: Cluster): Promise<Finding[]> {
  const pathOf = (plural: string): string =>
    pathsOf("apiextensions.k8s.io/v1", "customresourcedefinitions")(undefined, `${plural}.${GROUP}`);
  const crd = await client.get<V1CustomResourceDefinition>(pathOf(PLURAL));
  const served = crd.spec.versions[0]?.schema?.openAPIV3Schema?.properties?.spec?.properties ?? {};
  const missing = Object.keys(specSchema.shape).filter((field) => !(field in served));
  const problems = missing.length > 0 ? [problem(`The CRD lacks ${missing.join(", ")}. Upgrade the chart.`)] : [];
  if (!(await client.find(pathOf(CALENDAR_PLURAL)))) {
    problems.push(problem(`The CRD ${CALENDAR_PLURAL}.${GROUP} is missing. Upgrade the chart.`));
  }
  return problems.length > 0 ? problems : [ok("The CRD is current.")];
}

async function checkOperator({ client }: Cluster, { metadata: { namespace }, data }: Settings): Promise<Finding> {
  const { status } = await client.get<V1Deployment>(pathsOf("apps/v1", "deployments")(namespace, INSTALLATION));
  const version = data?.CRONWARD_VERSION;
  if (!status?.readyReplicas)
    return problem(`No replica is ready. See: kubectl -n ${namespace} describe deployment ${INSTALLATION}`);
  if (version !== manifest.version)
    return warning(`It is version ${version}, and this command ${manifest.version}. Upgrade the older.`);
  return ok(`Version ${version} in the namespace ${namespace}, ${status.readyReplicas} ready.`);
}

function checkLeader({ metadata: { namespace } }: Settings, lease: Lease | undefined): Finding {
  const leader = leaderOf(lease, Date.now());
  return leader
    ? ok(`${leader} leads.`)
    : problem(`No replica leads. See: kubectl -n ${namespace} logs deployment/${INSTALLATION}`);
}

/** Each is a release of the IANA's data, such as 2026a. Those sort as text. */
export function checkZoneData(ofImages: string | undefined, own = ""): Finding {
  if (!ofImages) return warning("Not checked: the operator has not said which time zone data it has.");
  return ofImages < own
    ? warning(
        `The images' time zone data (${ofImages}) is older than this command's (${own}), so where a zone's rules have changed, ` +
          "a job may run at the wrong time. Build them on a newer base, with: npm run images -- REGISTRY --base IMAGE",
      )
    : ok(`The images have the time zone data ${ofImages}.`);
}

function checkSmtp({ data }: Settings): Finding {
  return data?.SMTP_HOST
    ? ok(`Mail goes through ${data.SMTP_HOST}:${data.SMTP_PORT}. To try it: cronward test-alert NAME`)
    : warning("No mail is sent. Set smtp.host and smtp.from in the chart's values.");
}

export function checkToggle({ metadata, data }: Settings, jobs: ScheduledJob[], now = Date.now()): Finding[] {
  const reading = { zone: zoneOf({}), now, areNamesVerified: data?.CRONWARD_NAMES_VERIFIED === "true" };
  const ofCluster = pausesOn("cluster", metadata, reading).map((pause) =>
    pause.complaint ? problem(`${pause.complaint} ${describePause(pause)}`) : warning(describePause(pause)),
  );
  const notes = jobs.flatMap((job) =>
    pausesIn(job.status?.disabled).flatMap((pause) => {
      const { metadata } = job;
      if (pause.level === "job") return `${keyOf(metadata)}: ${describePause(pause, zoneOfJob(job).show)}`;
      if (pause.level === "namespace") return `${metadata.namespace}: ${describePause(pause)}`;
      return ofCluster.length > 0 ? [] : describePause(pause);
    }),
  );
  const findings = [...ofCluster, ...[...new Set(notes)].map(warning)];
  if (findings.length === 0) return [ok("Scheduling is enabled.")];
  const pausedNamespaces = new Set(
    jobs
      .filter(({ status }) => pausesIn(status?.disabled).some(({ level }) => level === "namespace"))
      .map(({ metadata }) => metadata.namespace),
  );
  const passedBy = jobs.filter(
    (job) => isObserved(job) && (ofCluster.length > 0 || pausedNamespaces.has(job.metadata.namespace)),
  );
  return passedBy.length > 0 ? [...findings, warning(describePassedBy(passedBy))] : findings;
}

/** Only warnings: something else may well watch them. */
export function checkCronJobs(
  settings: Settings | undefined,
  unobserved: CronJob[],
  options: ClusterOptions,
): Finding[] {
  if (unobserved.length === 0) return [ok("Every CronJob is managed or observed.")];
  const isInReach = (namespace: string): boolean => !settings || isWatched(settings, namespace);
  const byNamespace = [...groupBy(unobserved, ({ metadata }) => metadata.namespace)];
  // -A would also make jobs where the operator does not look.
  const scopes = byNamespace.every(([namespace]) => isInReach(namespace))
    ? [[options.namespace, unobserved] as const]
    : byNamespace;
  return scopes.map(([namespace, { length }]) => {
    const needs = [
      settings && !mayObserve(settings) && "set observe=true",
      namespace && !isInReach(namespace) && `add ${namespace} to watchNamespaces`,
    ].filter(Boolean);
    const lead =
      needs.length > 0 ? `First ${needs.join(" and ")} in the chart's values. Then` : "To get verdicts and alerts";
    const caveat = settings ? "" : " The chart must have observe=true.";
    return warning(
      `${describeUnobserved(length, { namespace })}${caveat} ${lead}: ${observingCommand({ namespace }, options)}`,
    );
  });
}

function checkJobs(settings: Settings | undefined, jobs: ScheduledJob[]): Finding[] {
  const problems = jobs.flatMap(({ metadata, status }) => {
    if (settings && !isWatched(settings, metadata.namespace))
      return problem(
        `${keyOf(metadata)}: its namespace is not watched. Add it to watchNamespaces in the chart's values.`,
      );
    if (status?.observedGeneration !== metadata.generation)
      return problem(`${keyOf(metadata)}: the operator has not seen its spec.`);
    const failing =
      status?.conditions?.filter(({ type, status }) => status === "False" && type !== "AnnotationsValid") ?? [];
    return failing.map(({ type, message }) => problem(`${keyOf(metadata)} is not ${type}: ${message}`));
  });
  return problems.length > 0 ? problems : [ok(`${jobs.length} of ${jobs.length} are Ready.`)];
}

export function checkAnnotations(jobs: ScheduledJob[]): Finding[] {
  const complaintOf = ({ status }: ScheduledJob): string | undefined =>
    status?.conditions?.find(({ type, status }) => type === "AnnotationsValid" && status === "False")?.message;
  const problems = byCause(jobs, complaintOf).map(([cause, names]) => problem(`${names}: ${cause}`));
  return problems.length > 0 ? problems : [ok("Every annotation can be read.")];
}

/** Only warnings: a job may well be meant to tell nobody, or be watched through its metrics. */
export function checkAlerts(settings: Settings | undefined, jobs: ScheduledJob[]): Finding[] {
  const unheard = byCause(jobs, (job) => whyNobodyIsTold(job, settings));
  const silences = jobs.flatMap((job) =>
    job.status?.silenced ? `${keyOf(job.metadata)}: ${describeSilence(job.status.silenced, zoneOfJob(job).show)}` : [],
  );
  const notes = [...unheard.map(([cause, names]) => `Failures of ${names} would reach nobody. ${cause}`), ...silences];
  const caveat = settings ? "" : " Whether mail reaches them is not checked.";
  return notes.length > 0 ? notes.map(warning) : [ok(`Every job has somebody to alert.${caveat}`)];
}

/** Each cause with the names of its jobs, since one mistake may touch a whole namespace. */
function byCause(jobs: ScheduledJob[], causeOf: (job: ScheduledJob) => string | undefined): [string, string][] {
  const names = new Map<string, string>();
  for (const job of jobs) {
    const [cause, name] = [causeOf(job), keyOf(job.metadata)];
    if (cause) names.set(cause, names.has(cause) ? `${names.get(cause)}, ${name}` : name);
  }
  return [...names];
}

export function checkRuns(jobs: ScheduledJob[]): Finding[] {
  const findings = jobs.flatMap((job) => [...obstaclesOf(job), ...overdueOf(job), ...failureToStart(job)]);
  return findings.length > 0 ? findings : [ok("Nothing keeps a run from starting.")];
}

/** One finding for each cause, however many runs wait for it. */
function obstaclesOf({ metadata, status }: ScheduledJob): Finding[] {
  const causes = (status?.active ?? []).flatMap(({ waiting }) =>
    waiting && isObstacle(waiting) ? `(${waiting.reason}): ${waiting.message}` : [],
  );
  return [...new Set(causes)].map((cause) => problem(`${keyOf(metadata)} has a run that cannot start ${cause}`));
}

function overdueOf(job: ScheduledJob): Finding[] {
  const { metadata, status } = job;
  return status?.overdue
    ? [problem(`${keyOf(metadata)}: ${describeOverdue(status.overdue, zoneOfJob(job).show)}`)]
    : [];
}

/** The cause may have been mended since, unless the job is still not Ready. */
function failureToStart(job: ScheduledJob): Finding[] {
  const last = job.status?.runs?.[0];
  if (!last || (last.verdict !== "Missed" && last.reason !== "NeverStarted")) return [];
  const finding = whyNotReady(job) ? problem : warning;
  const end = describeEnd(withMessageIn(zoneOfJob(job), last));
  return [finding(`${keyOf(job.metadata)}: its last run did not start. ${end}`)];
}

function checkStatuses(jobs: ScheduledJob[], refusalOf: (job: ScheduledJob) => string | undefined): Finding[] {
  const problems = jobs.flatMap((job) => {
    const refusal = refusalOf(job);
    return refusal ? problem(`${keyOf(job.metadata)}: ${describeRefusedStatus(refusal)}`) : [];
  });
  return problems.length > 0 ? problems : [ok("No write of a status is refused.")];
}

function checkLocks(jobs: ScheduledJob[]): Finding[] {
  const warnings = findCollisions(jobs, Date.now()).map(({ job, rival }) =>
    warning(
      `${keyOf(job.metadata)} is always due together with ${rival.metadata.name}, which has its lock, so runs are skipped. ` +
        "Move a schedule, or set catchUp: Latest to wait.",
    ),
  );
  return warnings.length > 0 ? warnings : [ok("No two jobs always collide.")];
}

/** Says nothing where there is no pool. */
export function checkPools(jobs: ScheduledJob[]): Finding[] {
  const pools = poolsAmong(jobs);
  const warnings = pools.flatMap(({ namespace, pool: { disagreement } }) =>
    disagreement ? warning(`${namespace}: ${disagreement}`) : [],
  );
  return warnings.length > 0 || pools.length === 0 ? warnings : [ok("The jobs of each pool agree on its size.")];
}

// What `cronward doctor` says of the jobs, and of the CronJobs that have none.
import { zoneOf } from "../../core/calendar/zone.js";
import { findCollisions } from "../../core/collisions.js";
import { groupBy } from "../../core/group-by.js";
import { zoneOfJob } from "../../core/job-timing.js";
import type { CronJob } from "../../core/kubernetes.js";
import { isObserved } from "../../core/observing.js";
import { describeEnd, isObstacle } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { describeSilence } from "../../core/silence.js";
import { withMessageIn } from "../../core/times-in-text.js";
import { describePause, pausesIn, pausesOn } from "../../core/toggle.js";
import { poolsAmong, whyNotReady } from "../../core/waits.js";
import { keyOf } from "../../kube/resources.js";
import type { ClusterOptions } from "../options.js";
import { describeOverdue, describeRefusedStatus } from "../views/hindrances.js";
import { ok, problem, warning, type Finding } from "./finding.js";
import { isWatched, mayObserve, type Settings } from "./installation.js";
import { whyNobodyIsTold } from "./reach.js";
import { describePassedBy } from "./toggle-scope.js";
import { describeUnobserved, observingCommand } from "./unobserved.js";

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

export function checkJobs(settings: Settings | undefined, jobs: ScheduledJob[]): Finding[] {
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
    const cause = causeOf(job);
    const name = keyOf(job.metadata);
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

export function checkStatuses(jobs: ScheduledJob[], refusalOf: (job: ScheduledJob) => string | undefined): Finding[] {
  const problems = jobs.flatMap((job) => {
    const refusal = refusalOf(job);
    return refusal ? problem(`${keyOf(job.metadata)}: ${describeRefusedStatus(refusal)}`) : [];
  });
  return problems.length > 0 ? problems : [ok("No write of a status is refused.")];
}

export function checkLocks(jobs: ScheduledJob[]): Finding[] {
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

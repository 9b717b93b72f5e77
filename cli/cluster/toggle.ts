import { reasonKeyOf, removing } from "../../core/authors.js";
import { zoneOfJob } from "../../core/job-timing.js";
import { counted } from "../../core/counted.js";
import { InputError } from "../../core/errors.js";
import type { CronJob } from "../../core/kubernetes.js";
import { ANNOTATIONS, MANAGED_SELECTOR } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Pause } from "../../core/resource/status.js";
import { formatTime } from "../../core/time.js";
import { asPlainPause, describePause, pausesIn, TOGGLE_KEYS } from "../../core/toggle.js";
import { ignoring } from "../../kube/api-error.js";
import { PATHS } from "../../kube/resources.js";
import { canAsk, confirm } from "../confirm.js";
import type { EndOptions } from "../options.js";
import { print, tell } from "../output.js";
import { signerFor } from "./author.js";
import { Cluster } from "./cluster.js";
import { awaitEffect } from "./effect.js";
import { endsFor } from "./job-ends.js";
import { describePassedBy, scopeOf, type Scope, type ScopeOptions } from "./toggle-scope.js";

export interface ToggleOptions extends ScopeOptions, EndOptions {
  reason?: string;
  timeout: number;
}

export async function disable(name: string | undefined, options: ToggleOptions): Promise<void> {
  const isTimed = options.for !== undefined || options.until !== undefined;
  const plainPause = asPlainPause(isTimed ? undefined : options.reason);
  const cluster = new Cluster(options);
  const scope = await scopeOf(cluster, name, options);
  // Bad input is refused before the question, and --for counts from the answer.
  if (isTimed) endsFor(scope.jobs, options);
  if (scope.level === "cluster" && !options.allNamespaces && canAsk()) await confirmWholeCluster(cluster, scope);
  const ends = isTimed ? endsFor(scope.jobs, options) : undefined;

  const sign = await signerFor(cluster);
  await scope.annotate((object, job) => {
    if (!ends) return sign(object, ANNOTATIONS.disabled, plainPause);
    const key = ANNOTATIONS.disabledUntil;
    return {
      ...sign(object, key, job ? formatTime(ends.of(job)) : ends.forAll),
      [reasonKeyOf(key)]: options.reason || null,
    };
  });
  const isShownBy = (job: ScheduledJob): boolean => {
    const pauses = pausesIn(job.status?.disabled);
    if (!ends) return pauses.some(({ until }) => until === undefined);
    return ends.isMet(job, pauses.find(({ level, until }) => level === scope.level && until)?.until);
  };
  const jobs = await awaitEffect(options.timeout, {
    participle: "disabled",
    jobs: scope.refresh,
    isShownBy,
    isComplete: (jobs) => areSuspended(cluster, scope, jobs),
  });
  print(`Scheduling is disabled for ${scope.description}${ends ? ` until ${ends.shown}` : ""}.`);
  if (scope.passedBy.length > 0) tell(describePassedBy(scope.passedBy, scope.namespace));
  if (!ends) return;
  const endsLater = (job: ScheduledJob, { until }: Pause): boolean =>
    until !== undefined && Date.parse(until) > ends.of(job);
  // A job, a namespace or the cluster holds one timed pause, so ours may have cut a colleague's longer one short.
  tellOfPauses(
    "This has replaced a longer pause, which said:",
    scope.jobs,
    (job, pause) => pause.level === scope.level && endsLater(job, pause),
  );
  tellOfPauses("A longer pause applies too.", jobs, (job, pause) => !pause.until || endsLater(job, pause));
}

export async function enable(name: string | undefined, options: ToggleOptions): Promise<void> {
  const scope = await scopeOf(new Cluster(options), name, options);
  await scope.annotate(() => removing(TOGGLE_KEYS));
  // The operator writes the status after the CronJob.
  const isShownBy = ({ status }: ScheduledJob): boolean =>
    pausesIn(status?.disabled).every(({ level }) => level !== scope.level);
  const jobs = await awaitEffect(options.timeout, { participle: "enabled", jobs: scope.refresh, isShownBy });
  print(`Scheduling is enabled for ${scope.description}.`);
  if (scope.passedBy.length > 0) tell(describePassedBy(scope.passedBy, scope.namespace));
  tellOfPauses("Another level still applies.", jobs, () => true);
}

async function confirmWholeCluster({ context }: Cluster, { jobs }: Scope): Promise<void> {
  const namespaces = new Set(jobs.map(({ metadata }) => metadata.namespace)).size;
  tell(
    `This pauses the whole cluster "${context}": ${counted(jobs.length, "job")} in ${counted(namespaces, "namespace")}.`,
  );
  if (await confirm("Pause them all?")) return;
  throw new InputError(
    "Nothing is paused. Name a job, or choose some with -n, -l or --all. With -A, nothing is asked.",
  );
}

function tellOfPauses(lead: string, jobs: ScheduledJob[], isNews: (job: ScheduledJob, pause: Pause) => boolean): void {
  const notes = jobs.flatMap((job) =>
    pausesIn(job.status?.disabled)
      .filter((pause) => isNews(job, pause))
      .map((pause) => {
        const whose = pause.level === "job" && jobs.length > 1 ? `${job.metadata.name}: ` : "";
        return `${whose}${describePause(pause, zoneOfJob(job).show)}`;
      }),
  );
  for (const note of new Set(notes)) tell(`${lead} ${note}`);
}

async function areSuspended({ client }: Cluster, { namespace }: Scope, jobs: ScheduledJob[]): Promise<boolean> {
  // A short pause may be over already.
  const owners = new Set(jobs.filter(({ status }) => status?.disabled).map(({ metadata }) => metadata.uid));
  const cronJobs = await client
    .list<CronJob>(PATHS.cronJobs(namespace), { labelSelector: MANAGED_SELECTOR })
    // Someone who may see only ScheduledJobs has the status to go by, which the operator writes after the CronJob.
    .catch(ignoring(403));
  return (cronJobs ?? []).every(
    ({ metadata, spec }) => spec.suspend || !metadata.ownerReferences?.some(({ uid }) => owners.has(uid)),
  );
}

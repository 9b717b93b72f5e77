import { owedBy } from "../core/archive/owed.js";
import { alterationOf } from "../core/decision/alteration.js";
import type { decide } from "../core/decision/decide.js";
import type { Installation, LookedUp, Observation } from "../core/decision/observation.js";
import type { Lookup, Plan, Write } from "../core/decision/plan.js";
import { isSameJson } from "../core/json.js";
import { cronJobName } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import type { Status } from "../core/resource/status.js";
import { ApiError, isStale } from "../kube/api-error.js";
import { keyOf } from "../kube/resources.js";
import type { Archivist } from "./archiving/archivist.js";
import type { Caches } from "./caches.js";
import type { Courier } from "./delivery/courier.js";
import type { Parcels } from "./delivery/parcels.js";
import type { Lookups } from "./lookups.js";
import { PRIORITY, type Wake } from "./priority.js";
import type { Setbacks } from "./setbacks.js";
import type { Writer } from "./writer.js";

/**
 * After this many steps a job goes to the back of the queue, so that none can hold a worker. The next visit forgets what
 * was looked up, so there is room for all the look-ups that a job's open runs can need before one write.
 */
const STEPS_PER_VISIT = { writes: 20, lookups: 1000 };
/** A conflict means that a watch is about to wake the job. This is in case it does not. */
const CONFLICT_RETRY_MS = 1000;

export interface ReconcilerParts {
  caches: Caches;
  lookups: Lookups;
  writer: Writer;
  setbacks: Setbacks;
  courier: Courier;
  parcels: Parcels;
  archivist?: Archivist;
  installation: Installation;
  wake: Wake;
  decide: typeof decide;
}

/** What one visit to a job has learnt that no cache holds. */
interface Visit extends LookedUp {
  jobs: Set<string>;
  podsOf: Set<string>;
  vanishedPods: Set<string>;
  strays: Set<string>;
  lastScheduleTime?: string;
  isNameTaken?: boolean;
  hasRefreshed?: boolean;
}

/** Observes, decides and writes, until the decision is to wait. */
export class Reconciler {
  private readonly postponedSince = new Map<string, number>();
  /** If a webhook or an old CRD drops a part of a status, we go on from what we sent, or its verdicts would come again. */
  private readonly alteredStatuses = new Map<string, { sent: Status; stored?: Status }>();

  constructor(private readonly parts: ReconcilerParts) {}

  /** Resolves to the milliseconds after which to look again. */
  async reconcile(key: string): Promise<number | undefined> {
    try {
      return await this.visit(key);
    } finally {
      this.parts.courier.review(key);
      this.parts.archivist?.review(key);
    }
  }

  private async visit(key: string): Promise<number | undefined> {
    const visit: Visit = { jobs: new Set(), podsOf: new Set(), vanishedPods: new Set(), strays: new Set() };
    const { caches, setbacks, wake, decide } = this.parts;
    let wasSuspending = false;
    const stepsLeft = { ...STEPS_PER_VISIT };
    while (stepsLeft.writes > 0 && stepsLeft.lookups > 0) {
      const scheduledJob = caches.scheduledJobs.get(key);
      if (!scheduledJob) this.alteredStatuses.delete(key);
      if (!scheduledJob || !caches.isWholeFor(scheduledJob)) return this.rest(key, {});
      const awaitsSuspension = caches.awaitsSuspension(scheduledJob);
      // The status can wait until every other CronJob is suspended too.
      if (wasSuspending && !awaitsSuspension) return void wake(key, PRIORITY.sweep);
      wasSuspending = awaitsSuspension;

      const plan = decide(await this.observe(scheduledJob, visit), Date.now());
      const { write, lookup } = plan;
      if (lookup) {
        stepsLeft.lookups--;
        await this.lookUp(lookup, scheduledJob, visit);
        continue;
      }
      if (!write) return this.rest(key, plan);
      const pause = setbacks.pauseBefore(scheduledJob, write);
      if (pause > 0) return pause;
      stepsLeft.writes--;
      const isConflict = (await this.write(write, scheduledJob, visit)) === "conflict";
      if (isConflict && !(await this.refresh(write, scheduledJob, visit))) return CONFLICT_RETRY_MS;
    }
    return 0;
  }

  /** Reads afresh what a write was in conflict with, so that a slow watch holds up nothing. Once in a visit. */
  private async refresh(write: Write, scheduledJob: ScheduledJob, visit: Visit): Promise<boolean> {
    if (visit.hasRefreshed || !("cronJob" in write || "job" in write)) return false;
    visit.hasRefreshed = true;
    await this.lookUp({ kind: "jobs", names: "job" in write ? [write.job.metadata.name] : [] }, scheduledJob, visit);
    return true;
  }

  private rest(key: string, { wakeAt, refusals, isPostponing }: Plan): number | undefined {
    this.parts.setbacks.keepOnly(key, refusals);
    if (!isPostponing) this.postponedSince.delete(key);
    else if (!this.postponedSince.has(key)) this.postponedSince.set(key, Date.now());
    return wakeAt === undefined ? undefined : wakeAt - Date.now();
  }

  private async write(write: Write, scheduledJob: ScheduledJob, visit: Visit): Promise<"conflict" | undefined> {
    const { writer, setbacks, caches } = this.parts;
    if (setbacks.holdsBack(scheduledJob, write)) return undefined;
    const wakePeers = caches.prepareToWakePeers(scheduledJob);
    const rehearsal = write.kind === "patchCronJobStatus" ? write.before : undefined;
    let attempted = rehearsal ?? write;
    try {
      if (rehearsal) await writer.rehearse(rehearsal);
      attempted = write;
      this.noteResult(write, scheduledJob, await writer.apply(write, scheduledJob));
    } catch (error) {
      return this.noteFailure(attempted, scheduledJob, error, visit);
    }
    if (write.kind === "inheritJob") visit.strays.add(write.name);
    if (write.kind === "writeStatus") caches.chains.wakeBelow(scheduledJob);
    wakePeers();
    return undefined;
  }

  private noteResult(write: Write, scheduledJob: ScheduledJob, stored: object | void): void {
    const { setbacks } = this.parts;
    const alteration = stored && alterationOf(write, stored);
    if (alteration) setbacks.altered(scheduledJob, write, alteration);
    else setbacks.succeeded(scheduledJob, write);
    if (write.kind !== "writeStatus") return;

    const key = keyOf(scheduledJob.metadata);
    this.postponedSince.delete(key);
    if (alteration) this.alteredStatuses.set(key, { sent: write.status, stored: (stored as ScheduledJob).status });
    else this.alteredStatuses.delete(key);
  }

  /** A refusal is news for the decision. Trouble that may pass is thrown again, to be retried. */
  private noteFailure(write: Write, scheduledJob: ScheduledJob, error: unknown, visit: Visit): "conflict" | undefined {
    if (!(error instanceof ApiError)) throw error;
    if (write.kind === "writeStatus" && isStale(error)) return "conflict";
    if (write.kind === "createCronJob" && error.code === 409 && !visit.isNameTaken) {
      visit.isNameTaken = true;
      return undefined;
    }
    if (this.parts.setbacks.failed(scheduledJob, write, error)) return undefined;
    if (error.code === 404 || error.code === 409) return "conflict";
    throw error;
  }

  private async lookUp(lookup: Lookup, { metadata: { namespace, name } }: ScheduledJob, visit: Visit): Promise<void> {
    const { lookups } = this.parts;
    switch (lookup.kind) {
      case "jobs":
        await lookups.jobs(namespace, cronJobName(name), lookup.names);
        return lookup.names.forEach((name) => visit.jobs.add(name));
      case "pods":
        for (const uid of await lookups.pods(lookup.job)) visit.vanishedPods.add(uid);
        return void visit.podsOf.add(lookup.job.metadata.uid);
      case "warnings":
        visit.warnings = await lookups.warnings(namespace);
    }
  }

  private async observe(cached: ScheduledJob, visit: Visit): Promise<Observation> {
    const { caches, lookups, setbacks, parcels, archivist, installation } = this.parts;
    const { namespace, name } = cached.metadata;
    const key = keyOf(cached.metadata);
    const altered = this.alteredStatuses.get(key);
    const scheduledJob =
      altered && isSameJson(altered.stored, cached.status) ? { ...cached, status: altered.sent } : cached;
    let children = caches.childrenOf(cached);
    // The watch does not show a CronJob without our labels. Only a new job creates one without looking first.
    if (!children.cronJob && (visit.isNameTaken || scheduledJob.status?.ledger)) {
      const cronJob = await lookups.cronJob(namespace, cronJobName(name));
      children = { ...caches.childrenOf(cached), cronJob };
    }
    forgetAbsencesOnceFired(visit, children);
    return {
      scheduledJob,
      ...children,
      toggles: caches.togglesOf(cached),
      accountPullSecrets: caches.accountOf(cached)?.pullSecrets,
      receipts: parcels.receiptsOf(key),
      archiveReceipts: archivist?.receiptsOf(cached),
      isQuotaTight: owedBy(scheduledJob).length > 0 && caches.quotas.isTightFor(cached),
      lockOf: (id) => caches.lockOf(cached, id),
      poolOf: (name) => caches.pools.observe(cached, name),
      neighbours: caches.chains.neighboursIn(namespace),
      findCalendar: (name) => caches.calendarFor(cached, name),
      watchingSince: caches.watchingSince(cached),
      lookedUp: visit,
      refusals: setbacks.refusalsOf(cached),
      postponedSince: this.postponedSince.get(key),
      installation,
    };
  }
}

/** A Job that was not found may have been made since, and the CronJob can tell of it before its own watch does. */
function forgetAbsencesOnceFired(visit: Visit, { cronJob, jobs }: Pick<Observation, "cronJob" | "jobs">): void {
  const { lastScheduleTime } = cronJob?.status ?? {};
  if (lastScheduleTime === visit.lastScheduleTime) return;
  visit.lastScheduleTime = lastScheduleTime;
  visit.jobs = new Set(jobs.map(({ metadata }) => metadata.name).filter((name) => visit.jobs.has(name)));
}

import { decide } from "../core/decision/decide.js";
import type { Installation, Observation, Refusal } from "../core/decision/observation.js";
import { refusalKey, type Lookup, type Write } from "../core/decision/plan.js";
import { cronJobName } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { ApiError, hasCode } from "../kube/api-error.js";
import type { Client } from "../kube/client.js";
import { keyOf } from "../kube/resources.js";
import type { Caches } from "./caches.js";
import type { Courier } from "./delivery/courier.js";
import type { Parcels } from "./delivery/parcels.js";
import { Lookups } from "./lookups.js";
import { PRIORITY, type Wake } from "./priority.js";
import type { Writer } from "./writer.js";

/** After this many steps a job goes to the back of the queue, so that none can hold a worker. */
const STEPS_PER_TURN = 20;
/** A conflict means that a watch is about to wake the job. This is in case it does not. */
const CONFLICT_RETRY_MS = 1000;
const REFUSAL_RETRY_MS = 30_000;

const NOT_STORED: Refusal = {
  message: "a webhook or another controller changes it each time that it is written",
  permanent: false,
};

export interface ReconcilerParts {
  client: Client;
  caches: Caches;
  writer: Writer;
  courier: Courier;
  parcels: Parcels;
  installation: Installation;
  wake: Wake;
}

/** What one turn has learnt that no cache holds. */
interface Turn {
  nameTaken?: boolean;
  refusals: Observation["refusals"];
  replacements: number;
  checkedTicks: Set<number>;
  checkedJobs: Set<string>;
  warnings: Map<string, string>;
}

/** Observes, decides and writes, until the decision is to wait. */
export class Reconciler {
  private readonly lookups: Lookups;

  constructor(private readonly parts: ReconcilerParts) {
    this.lookups = new Lookups(parts.client, parts.caches);
  }

  /** Resolves to the milliseconds after which to look again. */
  async reconcile(key: string): Promise<number | undefined> {
    try {
      return await this.takeTurn(key);
    } finally {
      this.parts.courier.review(key);
    }
  }

  private async takeTurn(key: string): Promise<number | undefined> {
    const turn: Turn = {
      refusals: {},
      replacements: 0,
      checkedTicks: new Set(),
      checkedJobs: new Set(),
      warnings: new Map(),
    };
    const { caches, wake } = this.parts;
    let wasSuspending = false;
    for (let steps = 0; steps < STEPS_PER_TURN; steps++) {
      const scheduledJob = caches.scheduledJobs.get(key);
      if (!scheduledJob || !caches.isWholeFor(scheduledJob)) return undefined;
      const awaitsSuspension = caches.awaitsSuspension(scheduledJob);
      // The status can wait until every other CronJob is suspended too.
      if (wasSuspending && !awaitsSuspension) return void wake(key, PRIORITY.sweep);
      wasSuspending = awaitsSuspension;
      const { write, lookup, wakeAt } = decide(await this.observe(scheduledJob, turn), Date.now());
      if (lookup) await this.lookUp(lookup, scheduledJob, turn);
      else if (!write) return waitUntil(wakeAt, turn);
      else if ((await this.write(write, scheduledJob, turn)) === "conflict") return CONFLICT_RETRY_MS;
    }
    return 0;
  }

  private async write(write: Write, scheduledJob: ScheduledJob, turn: Turn): Promise<"conflict" | undefined> {
    const { writer, caches, wake } = this.parts;
    try {
      await writer.apply(write, scheduledJob);
    } catch (error) {
      if (hasCode(error, 404) && write.kind === "writeStatus") return "conflict";
      if (!hasCode(error, 409)) turn.refusals[refusalKey(write)] = refusalOf(write, error);
      else if (write.kind === "createCronJob") turn.nameTaken = true;
      else return "conflict";
      return undefined;
    }
    if (write.kind === "inheritJob") turn.checkedJobs.add(write.name);
    if (write.kind === "replaceCronJob" && ++turn.replacements > 2) turn.refusals.replaceCronJob = NOT_STORED;
    // The watch does not announce our own writes.
    for (const { metadata } of caches.peersOf(scheduledJob)) wake(keyOf(metadata));
    return undefined;
  }

  private async lookUp(lookup: Lookup, { metadata }: ScheduledJob, turn: Turn): Promise<void> {
    if (lookup.kind === "pendingJob") {
      turn.warnings.set(lookup.job.metadata.uid, await this.lookups.pendingJob(lookup.job));
    } else {
      await this.lookups.ticks(metadata.namespace, cronJobName(metadata.name), lookup.ticks);
      for (const tick of lookup.ticks) turn.checkedTicks.add(tick);
    }
  }

  private async observe(
    scheduledJob: ScheduledJob,
    { nameTaken, refusals, checkedTicks, checkedJobs, warnings }: Turn,
  ): Promise<Observation> {
    const { caches, parcels, installation } = this.parts;
    const { namespace, name } = scheduledJob.metadata;
    const children = caches.childrenOf(scheduledJob);
    // The watch does not show a CronJob without our labels. Only a new job creates one without looking first.
    if (!children.cronJob && (nameTaken || scheduledJob.status?.ledger)) {
      children.cronJob = await this.lookups.cronJob(namespace, cronJobName(name));
    }
    return {
      scheduledJob,
      ...children,
      disabled: caches.disabled(scheduledJob),
      receipts: parcels.receiptsOf(keyOf(scheduledJob.metadata)),
      lockOf: (id) => caches.lockOf(scheduledJob, id),
      watchingSince: caches.watchingSince(scheduledJob),
      checkedTicks,
      checkedJobs,
      warnings,
      refusals,
      installation,
    };
  }
}

function waitUntil(wakeAt: number | undefined, { refusals }: Turn): number | undefined {
  const wait = wakeAt === undefined ? undefined : wakeAt - Date.now();
  const retries = Object.values(refusals).some(({ permanent }) => !permanent);
  return retries ? Math.min(wait ?? Infinity, REFUSAL_RETRY_MS) : wait;
}

/** A refusal is news for the decision. Trouble with the API server itself is thrown again, to be retried. */
function refusalOf({ kind }: Write, error: unknown): Refusal {
  if (kind === "writeStatus" || !(error instanceof ApiError)) throw error;
  const isPassing = error.code >= 500 ? !error.message.includes("webhook") : [401, 404, 429].includes(error.code);
  if (isPassing) throw error;
  // Admission policies refuse with the same codes as validation does, but they can change.
  const permanent = hasCode(error, 400, 413, 422) && !/admission ?(webhook|policy)/i.test(error.message);
  return { message: error.message, permanent };
}

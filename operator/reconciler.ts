import { decide } from "../core/decision/decide.js";
import type { Installation, Observation, Refusal } from "../core/decision/observation.js";
import type { Write } from "../core/decision/plan.js";
import type { CronJob } from "../core/kubernetes.js";
import { cronJobName } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { ApiError, hasCode } from "../kube/api-error.js";
import type { Client } from "../kube/client.js";
import { PATHS } from "../kube/resources.js";
import type { Caches } from "./caches.js";
import type { Courier } from "./courier.js";
import type { Writer } from "./writer.js";

/** After this many writes a job goes to the back of the queue, so that none can hold a worker. */
const WRITES_PER_TURN = 10;
/** A conflict means that a watch is about to wake the job. This is in case it does not. */
const CONFLICT_RETRY_MS = 1000;
const REFUSAL_RETRY_MS = 30_000;

export interface ReconcilerParts {
  client: Client;
  caches: Caches;
  writer: Writer;
  courier: Courier;
  installation: Installation;
}

/** What one turn has learnt that no cache holds. */
interface Turn {
  nameTaken?: boolean;
  refusal?: Refusal;
}

/** Observes, decides and writes, until the decision is to wait. */
export class Reconciler {
  constructor(private readonly parts: ReconcilerParts) {}

  /** Resolves to the milliseconds after which to look again. */
  async reconcile(key: string): Promise<number | undefined> {
    try {
      return await this.takeTurn(key);
    } finally {
      this.parts.courier.review(key);
    }
  }

  private async takeTurn(key: string): Promise<number | undefined> {
    const turn: Turn = {};
    for (let writes = 0; writes < WRITES_PER_TURN; writes++) {
      const scheduledJob = this.parts.caches.scheduledJobs.get(key);
      if (!scheduledJob) return undefined;
      const plan = decide(await this.observe(scheduledJob, turn), Date.now());
      if (!plan.write) {
        const wait = plan.wakeAt === undefined ? undefined : plan.wakeAt - Date.now();
        return turn.refusal?.permanent === false ? Math.min(wait ?? Infinity, REFUSAL_RETRY_MS) : wait;
      }
      try {
        await this.parts.writer.apply(plan.write, scheduledJob);
      } catch (error) {
        if (plan.write.kind === "createCronJob" && hasCode(error, 409)) turn.nameTaken = true;
        else if (hasCode(error, 409)) return CONFLICT_RETRY_MS;
        else turn.refusal = refusalOf(plan.write, error);
      }
    }
    return 0;
  }

  private async observe(scheduledJob: ScheduledJob, { nameTaken, refusal }: Turn): Promise<Observation> {
    const { client, caches, courier, installation } = this.parts;
    const { namespace, name } = scheduledJob.metadata;
    const children = caches.childrenOf(scheduledJob);
    // The watch does not show a CronJob without our labels. Only a new job creates one without looking first.
    if (!children.cronJob && (nameTaken || scheduledJob.status?.ledger)) {
      children.cronJob = await client.find<CronJob>(PATHS.cronJobs(namespace, cronJobName(name)));
    }
    return {
      scheduledJob,
      ...children,
      disabled: caches.disabled(scheduledJob),
      receipts: courier.receiptsOf(scheduledJob),
      refusal,
      installation,
    };
  }
}

/** A refused CronJob is news for the job's status. Any other error is thrown again, to be retried. */
function refusalOf({ kind }: Write, error: unknown): Refusal {
  const writesSpec = kind === "createCronJob" || kind === "replaceCronJob";
  if (!writesSpec || !(error instanceof ApiError) || [401, 404, 429].includes(error.code)) throw error;
  // Admission policies refuse with the same codes as validation does, but they can change.
  const permanent = hasCode(error, 400, 413, 422) && !/admission ?(webhook|policy)/i.test(error.message);
  return { message: error.message, permanent };
}

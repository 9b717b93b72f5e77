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

const NOT_STORED: Refusal = {
  message: "a webhook or another controller changes it each time that it is written",
  permanent: false,
};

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
  refusals: Observation["refusals"];
  replacements: number;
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
    const turn: Turn = { refusals: {}, replacements: 0 };
    for (let writes = 0; writes < WRITES_PER_TURN; writes++) {
      const scheduledJob = this.parts.caches.scheduledJobs.get(key);
      if (!scheduledJob) return undefined;
      const plan = decide(await this.observe(scheduledJob, turn), Date.now());
      if (!plan.write) {
        const wait = plan.wakeAt === undefined ? undefined : plan.wakeAt - Date.now();
        const retries = Object.values(turn.refusals).some(({ permanent }) => !permanent);
        return retries ? Math.min(wait ?? Infinity, REFUSAL_RETRY_MS) : wait;
      }
      try {
        await this.parts.writer.apply(plan.write, scheduledJob);
        if (plan.write.kind === "replaceCronJob" && ++turn.replacements > 2) turn.refusals.replaceCronJob = NOT_STORED;
      } catch (error) {
        if (plan.write.kind === "createCronJob" && hasCode(error, 409)) turn.nameTaken = true;
        else if (hasCode(error, 409)) return CONFLICT_RETRY_MS;
        else turn.refusals[plan.write.kind] = refusalOf(plan.write, error);
      }
    }
    return 0;
  }

  private async observe(scheduledJob: ScheduledJob, { nameTaken, refusals }: Turn): Promise<Observation> {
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
      refusals,
      installation,
    };
  }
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

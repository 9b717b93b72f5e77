// A job as `list`, `history` and `describe` see it, whether it is in a cluster or in local mode. It is plain data, with
// times in UTC, and holds no payload, command or environment.
import type { ChainView } from "../../core/chain-view.js";
import type { OpenRunView } from "../../core/open-run-view.js";
import type { Recipients } from "../../core/policy/recipients.js";
import type { PoolView } from "../../core/pool-view.js";
import type { Spec } from "../../core/resource/spec.js";
import type { Condition, DefaultRecipients, Pause, Run, Status } from "../../core/resource/status.js";

export interface PauseView extends Partial<Pause> {
  /** All of it as a sentence, with its end in the job's zone. */
  message: string;
}

type Standing = Pick<Status, "state" | "nextRunTime" | "lastSuccessTime" | "lastFailure" | "consecutiveFailures">;

export interface JobView extends Standing, Pick<Status, "overdue" | "silenced">, Pick<Spec, "after" | "runIf"> {
  namespace?: string;
  name: string;
  /** As `scheduleOf` gives it. */
  schedule: string;
  /** For a step of a chain, its head's. */
  timeZone: string;
  /** Set if it only observes its CronJob. It is empty while that cannot be done. */
  observed?: Partial<Pick<NonNullable<Status["observed"]>, "concurrencyPolicy" | "startingDeadlineSeconds">>;
  /** An observed job has none. */
  lock: boolean;
  /** Only with a lock. */
  lockName?: string;
  tenant?: string;
  /** Oldest first. */
  active: OpenRunView[];
  /** Newest first. */
  runs: Run[];
  /** Widest first. `suspend` is not among them: the state tells it. */
  pauses: PauseView[];
  /** The conditions that are False. */
  problems?: Pick<Condition, "type" | "reason" | "message">[];
  /** Why the rest is out of date. */
  statusRefused?: string;
}

type Rules = Pick<Spec, "alerts" | "except" | "whenExcepted" | "notBefore" | "notAfter" | "whenLocked">;

export interface JobDescription extends JobView, Rules {
  /** Absent if the schedule is invalid, and for a step. */
  scheduleInWords?: string;
  /** With a source if they are defaults, since the job names nobody. */
  recipients: Recipients & Partial<Pick<DefaultRecipients, "source">>;
  /** How many notifications are owed. */
  unsent: number;
  pool?: PoolView;
  chain?: ChainView;
}

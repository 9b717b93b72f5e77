// Quotas, policies and webhooks: what refuses a write, or stores something else.
import { LABELS } from "../../../core/names.js";
import { ApiError } from "../../../kube/api-error.js";
import type { Action, Actor, Journal, Json } from "../journal.js";
import { frozen, merge } from "./json.js";
import type { Troubles } from "./troubles.js";

export const REFUSALS = {
  quota: { code: 403, preamble: "forbidden", words: "exceeded quota: tight-budget" },
  policy: { code: 403, preamble: "ValidatingAdmissionPolicy 'house' denied request", words: "against the house rules" },
  webhook: { code: 500, preamble: "Internal error occurred", words: 'failed calling webhook "gone.example.com"' },
  clash: { code: 409, preamble: 'admission webhook "locks.example.com" denied the request', words: "change freeze" },
  storage: { code: 500, preamble: "Internal error occurred", words: "etcdserver: request timed out" },
};

/** The fields that admission can force to a value or, given none, prune. */
const ALTERABLE: Partial<Record<Action, { part: string; fields: string[] }>> = {
  "create cronjobs": { part: "spec", fields: ["timeZone", "suspend"] },
  "update cronjobs": { part: "spec", fields: ["timeZone", "suspend"] },
  "update scheduledjobs/status": { part: "status", fields: ["lastFailure", "nextRunTime", "lastSuccessTime"] },
};

export class Admission {
  constructor(
    private readonly troubles: Troubles,
    private readonly journal: Journal,
  ) {}

  /** Returns what is to be stored, or throws. */
  review(actor: Actor, action: Action, object: Json): Json {
    // Kubernetes' own controllers meet a refusal where they make Jobs and pods.
    const isSubject = actor === "operator" || action === "create jobs" || action === "create pods";
    if (!isSubject) return object;

    const { labels, name } = object.metadata;
    const trouble = this.troubles.find("refusal", action, labels?.[LABELS.scheduledJob] ?? name);
    if (trouble) {
      const { code, preamble, words } = REFUSALS[trouble.how as string];
      this.journal.note("hindrance", { actor, action, object, trouble, words });
      throw new ApiError(code, `${preamble}: ${words}`);
    }
    return this.alter(actor, action, object);
  }

  private alter(actor: Actor, action: Action, object: Json): Json {
    const { part, fields = [] } = ALTERABLE[action] ?? {};
    for (const field of fields) {
      const trouble = this.troubles.find("alteration", field);
      if (!trouble || object[part]?.[field] === trouble.how) continue;
      this.journal.note("hindrance", { actor, action, object, trouble });
      object = frozen(merge(object, { [part]: { [field]: trouble.how ?? null } }));
    }
    return object;
  }
}

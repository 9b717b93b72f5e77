import { unlessEmpty } from "../../json.js";
import { addressesFor, mayMail } from "../../policy/recipients.js";
import type { Condition } from "../../resource/status.js";
import { truncate } from "../../text.js";
import { formatTime } from "../../time.js";
import { describePause } from "../../toggle.js";
import type { Problem } from "../problems.js";
import type { Announcement } from "../plan.js";
import type { Situation } from "../situation.js";

/** What a condition says, without since when. */
type Assessment = Omit<Condition, "lastTransitionTime">;

export type ConditionsInput = Pick<
  Situation,
  | "scheduledJob"
  | "stored"
  | "isObserving"
  | "pause"
  | "bypassing"
  | "disabled"
  | "recipients"
  | "complaints"
  | "receipts"
  | "installation"
  | "now"
>;

/** @param ready Left out while it cannot be told, and then the condition stays as it is. */
export function updateConditions(
  input: ConditionsInput,
  ready: Assessment | undefined,
): { conditions?: Condition[]; events: Announcement[] } {
  const before = input.stored.conditions ?? [];
  const forbidden = forbiddenRecipients(input);
  const delivery = deliveryHealth(input);
  const unreadable = badAnnotations(input);
  const stillTrue = before.filter(
    ({ type, reason }) => (reason !== NOT_ALLOWED || forbidden) && (type !== "AnnotationsValid" || unreadable),
  );
  const notified = delivery?.status === "False" ? delivery : (forbidden ?? delivery);
  const conditions = [ready, notified, unreadable]
    .filter((assessment) => assessment !== undefined)
    .reduce((all, assessment) => setCondition(all, assessment, input.now), stillTrue);
  return { conditions: unlessEmpty(conditions), events: announceConditions(before, conditions) };
}

export function readiness(input: ConditionsInput, problem?: Problem, hasEnded = false): Assessment {
  const { scheduledJob, disabled } = input;
  const ready = { type: "Ready", status: "True", observedGeneration: scheduledJob.metadata.generation } as const;
  if (problem) return { ...ready, status: "False", ...problem };
  if (input.isObserving) return { ...ready, reason: "Observed", message: describeObserving(input) };
  if (hasEnded) return { ...ready, reason: "Ended", message: "notAfter has passed, so it is never due again." };
  if (scheduledJob.spec.suspend) return { ...ready, reason: "Suspended", message: "spec.suspend is true." };
  if (disabled) return { ...ready, reason: "SchedulingDisabled", message: describePause(disabled) };
  return { ...ready, reason: "Scheduled", message: "The CronJob is up to date." };
}

function describeObserving({ pause, bypassing }: ConditionsInput): string {
  if (pause) return "The CronJob is observed, and its own suspend is true.";
  return bypassing
    ? `The CronJob is only observed, so the pause of the ${bypassing.level} passes it by. To hold it, set its suspend.`
    : "The CronJob is observed, and left as it is.";
}

function badAnnotations({ complaints }: ConditionsInput): Assessment | undefined {
  if (complaints.length === 0) return undefined;
  return {
    type: "AnnotationsValid",
    status: "False",
    reason: "Malformed",
    message: truncate(complaints.join(" "), 1000),
  };
}

const NOT_ALLOWED = "RecipientNotAllowed";

/** Shown from the start, so that nobody learns of it from a mail that did not come. */
function forbiddenRecipients({ recipients, installation }: ConditionsInput): Assessment | undefined {
  const { allowedDomains = [] } = installation;
  const forbidden = addressesFor(recipients, true).filter((address) => !mayMail(address, allowedDomains));
  if (forbidden.length === 0) return undefined;
  const message = `Mail goes only to ${allowedDomains.join(", ")}. Use an address there in place of: ${forbidden.join(", ")}.`;
  return { type: "Notified", status: "False", reason: NOT_ALLOWED, message: truncate(message) };
}

/** How the latest attempts to notify went, if there were any. */
function deliveryHealth({ stored, receipts }: ConditionsInput): Assessment | undefined {
  const latest = (stored.outbox ?? []).flatMap(({ id }) => receipts.get(id) ?? []);
  if (latest.length === 0) return undefined;
  const refusal = latest.find(({ refused }) => refused.length > 0);
  if (refusal) {
    const message = truncate(`Refused for good, and not tried again: ${refusal.refused.join(", ")}. ${refusal.error}`);
    return { type: "Notified", status: "False", reason: "Refused", message };
  }
  const error = latest.find(({ error, isHeld }) => error && !isHeld)?.error;
  if (error) {
    const known = stored.conditions?.find(({ reason }) => reason === "Retrying");
    // Servers put times and ids in their errors. Keeping the first saves a write for each retry.
    return known ?? { type: "Notified", status: "False", reason: "Retrying", message: truncate(error) };
  }
  const held = latest.find(({ isHeld }) => isHeld)?.error;
  if (held) return { type: "Notified", status: "False", reason: "HeldForDigest", message: held };
  return { type: "Notified", status: "True", reason: "Delivered", message: "The last notification was delivered." };
}

function setCondition(conditions: Condition[], assessment: Assessment, now: number): Condition[] {
  const old = conditions.find(({ type }) => type === assessment.type);
  const lastTransitionTime = old?.status === assessment.status ? old.lastTransitionTime : formatTime(now);
  const condition = { ...assessment, lastTransitionTime };
  return old ? conditions.with(conditions.indexOf(old), condition) : [...conditions, condition];
}

function announceConditions(before: Condition[], after: Condition[]): Announcement[] {
  const isNews = ({ type, reason, message }: Condition): boolean => {
    const old = before.find((condition) => condition.type === type);
    return old ? old.reason !== reason || old.message !== message : reason !== "Delivered";
  };
  return after
    .filter(isNews)
    .map(({ status, reason, message }) => ({ type: status === "True" ? "Normal" : "Warning", reason, message }));
}

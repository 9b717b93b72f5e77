import { distinct, mayMail } from "../recipients.js";
import type { Condition, Status } from "../resource/status.js";
import { truncate } from "../text.js";
import { formatTime } from "../time.js";
import { describeDisabled } from "../toggle.js";
import type { Problem } from "./problems.js";
import type { Observation } from "./observation.js";
import type { Announcement } from "./plan.js";

type Finding = Omit<Condition, "lastTransitionTime">;

export function stateOf({ scheduledJob, disabled }: Observation, problem?: Problem): Status["state"] {
  if (problem) return "NotReady";
  if (scheduledJob.spec.suspend) return "Suspended";
  return disabled ? "Disabled" : "Active";
}

export function readiness({ scheduledJob, disabled }: Observation, problem?: Problem): Finding {
  const ready = { type: "Ready", status: "True", observedGeneration: scheduledJob.metadata.generation } as const;
  if (problem) return { ...ready, status: "False", ...problem };
  if (scheduledJob.spec.suspend) return { ...ready, reason: "Suspended", message: "spec.suspend is true." };
  if (disabled) return { ...ready, reason: "SchedulingDisabled", message: describeDisabled(disabled) };
  return { ...ready, reason: "Scheduled", message: "The CronJob is up to date." };
}

export const NOT_ALLOWED = "RecipientNotAllowed";

/** Shown from the start, so that nobody learns of it from a mail that did not come. */
export function forbiddenRecipients({ scheduledJob: { spec }, installation }: Observation): Finding | undefined {
  const { allowedDomains = [] } = installation;
  const forbidden = distinct([...(spec.email ?? []), ...(spec.emailOnFailure ?? [])]).filter(
    (address) => !mayMail(address, allowedDomains),
  );
  if (forbidden.length === 0) return undefined;
  const message = `Mail goes only to ${allowedDomains.join(", ")}. Use an address there in place of: ${forbidden.join(", ")}.`;
  return { type: "Notified", status: "False", reason: NOT_ALLOWED, message: truncate(message) };
}

/** How the latest attempts to notify went, if there were any. */
export function deliveryHealth({ scheduledJob, receipts }: Observation): Finding | undefined {
  const latest = (scheduledJob.status?.outbox ?? []).flatMap(({ id }) => receipts.get(id) ?? []);
  if (latest.length === 0) return undefined;
  const refusal = latest.find(({ refused }) => refused.length > 0);
  if (refusal) {
    const message = truncate(`Refused for good, and not tried again: ${refusal.refused.join(", ")}. ${refusal.error}`);
    return { type: "Notified", status: "False", reason: "Refused", message };
  }
  const error = latest.find(({ error, isHeld }) => error && !isHeld)?.error;
  if (error) {
    const known = scheduledJob.status?.conditions?.find(({ reason }) => reason === "Retrying");
    // Servers put times and ids in their errors. Keeping the first saves a write for each retry.
    return known ?? { type: "Notified", status: "False", reason: "Retrying", message: truncate(error) };
  }
  const held = latest.find(({ isHeld }) => isHeld)?.error;
  if (held) return { type: "Notified", status: "False", reason: "HeldForDigest", message: held };
  return { type: "Notified", status: "True", reason: "Delivered", message: "The last notification was delivered." };
}

export function setCondition(conditions: Condition[], finding: Finding, now: number): Condition[] {
  const old = conditions.find(({ type }) => type === finding.type);
  const lastTransitionTime = old?.status === finding.status ? old.lastTransitionTime : formatTime(now);
  const condition = { ...finding, lastTransitionTime };
  return old ? conditions.with(conditions.indexOf(old), condition) : [...conditions, condition];
}

export function announceConditions(before: Condition[], after: Condition[]): Announcement[] {
  const isNews = ({ type, reason, message }: Condition): boolean => {
    const old = before.find((condition) => condition.type === type);
    return old ? old.reason !== reason || old.message !== message : reason !== "Delivered";
  };
  return after
    .filter(isNews)
    .map(({ status, reason, message }) => ({ type: status === "True" ? "Normal" : "Warning", reason, message }));
}

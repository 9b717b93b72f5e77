import { ANNOTATIONS, cronJobName } from "../names.js";
import type { Fault } from "../policy/chain/shape.js";
import { truncate } from "../text.js";

/** Why a job is not Ready. */
export interface Problem {
  reason:
    | "InvalidSpec"
    | "NameConflict"
    | "CronJobRejected"
    | "WriteRefused"
    | "WriteAltered"
    | "JobRefused"
    | "CalendarMissing"
    | "ChainBroken"
    | "GateBypassed"
    | "TooManyRuns";
  message: string;
}

export const BEING_DELETED: Problem = {
  reason: "NameConflict",
  message: "The CronJob is being deleted. It will be made again.",
};

export function invalidSpec(complaint: string): Problem {
  return { reason: "InvalidSpec", message: truncate(`spec.${complaint}`) };
}

export function calendarMissing(complaint: string): Problem {
  return { reason: "CalendarMissing", message: truncate(`spec.${complaint}`) };
}

export function chainBroken({ message }: Fault): Problem {
  return { reason: "ChainBroken", message: truncate(`spec.${message}`) };
}

export function nameConflict(name: string): Problem {
  return {
    reason: "NameConflict",
    message:
      `metadata.name: the CronJob "${cronJobName(name)}" exists and is not this job's, so it is left alone. ` +
      `Delete it, give this ScheduledJob another name or, if nothing owns it, annotate this one ${ANNOTATIONS.adopt}=true.`,
  };
}

export function rejection(refusal: string): Problem {
  const cause = truncate(refusal).replaceAll("spec.jobTemplate.spec.template", "podTemplate");
  return {
    reason: "CronJobRejected",
    message: `Kubernetes refused the CronJob. Correct the field, in spec or spec.podTemplate, or the policy that it names: ${cause}`,
  };
}

export function jobRefused(refusal: string): Problem {
  const hint = refusal.includes("count/jobs.batch")
    ? " Finished Jobs count too, and spec.keep says how many stay."
    : "";
  return { reason: "JobRefused", message: `Kubernetes refused the CronJob's Job: ${truncate(refusal, 400)}${hint}` };
}

export function gateBypassed(jobName: string): Problem {
  return {
    reason: "GateBypassed",
    message:
      `Someone else started the Job ${jobName} while it waited at the gate, so it may overlap another run. ` +
      "Keep controllers that resume Jobs, such as Kueue, away from gated jobs.",
  };
}

export function tooManyRuns(limit: number): Problem {
  return {
    reason: "TooManyRuns",
    message: `${limit} runs are open, and further ones are recorded only as these end. Set timeoutSeconds, or a lock.`,
  };
}

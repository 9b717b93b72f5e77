import { ANNOTATIONS, cronJobName, LABELS } from "../names.js";
import type { Fault } from "../policy/chain/shape.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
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
    | "TooManyRuns"
    | "CronJobMissing"
    | "CronJobUnreadable"
    | "AlreadyManaged"
    | "ObserveDisabled";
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

export function jobRefused(refusal: string, isObserved = false): Problem {
  const limits = isObserved ? "the CronJob's history limits say" : "spec.keep says";
  const hint = refusal.includes("count/jobs.batch") ? ` Finished Jobs count too, and ${limits} how many stay.` : "";
  return { reason: "JobRefused", message: `Kubernetes refused the CronJob's Job: ${truncate(refusal, 400)}${hint}` };
}

export function gateBypassed(jobName: string): Problem {
  return {
    reason: "GateBypassed",
    message:
      `Someone else started the Job ${jobName} while it waited for its turn, so it may overlap another run. ` +
      "Keep controllers that resume Jobs, such as Kueue, away from the Jobs that cronward keeps suspended.",
  };
}

export function tooManyRuns(limit: number): Problem {
  return {
    reason: "TooManyRuns",
    message: `${limit} runs are open, and further ones are recorded only as these end. Set timeoutSeconds, or a lock.`,
  };
}

export const OBSERVE_DISABLED: Problem = {
  reason: "ObserveDisabled",
  message:
    "spec.observe: this installation does not observe CronJobs. " +
    "Allow it with the chart's value observe, as in helm upgrade --reset-then-reuse-values --set observe=true.",
};

export function cronJobMissing({ metadata: { name, namespace } }: ScheduledJob): Problem {
  return {
    reason: "CronJobMissing",
    message:
      `There is no CronJob "${name}" in the namespace ${namespace}, so nothing runs. ` +
      "Create it, give this ScheduledJob the name of one that exists, or delete this ScheduledJob.",
  };
}

export function cronJobUnreadable(complaint: string): Problem {
  return {
    reason: "CronJobUnreadable",
    message: truncate(`Its Jobs get verdicts, but no missed run is noticed. Correct the CronJob's spec.${complaint}`),
  };
}

/** @param owner The ScheduledJob that the CronJob has, or had. */
export function alreadyManaged({ metadata: { name } }: ScheduledJob, owner: string | undefined): Problem {
  const fixes = {
    own: `Its last spec stays in force. Put that back. To only observe it, then run cronward eject ${name} and cronward import ${name} --observe.`,
    other: `The ScheduledJob ${owner} accounts for its runs, so delete this one.`,
    none: `Put a schedule in place of observe to manage it again, or remove its label ${LABELS.managedBy}.`,
  };
  const fix = fixes[owner === name ? "own" : owner ? "other" : "none"];
  return { reason: "AlreadyManaged", message: truncate(`spec.observe: cronward manages this CronJob already. ${fix}`) };
}

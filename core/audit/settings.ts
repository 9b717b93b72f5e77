// Settings that do no harm until a run hangs or fails.
import { DAY, HOUR, SECOND } from "../time.js";
import type { Finding, Level } from "./finding.js";
import type { AuditedCronJob } from "./objects.js";

const POD = "spec.jobTemplate.spec.template.spec";
/** Nobody gets to a log in less. */
const SHORT_TTL = HOUR;

export function checkTimeout({ spec }: AuditedCronJob): Finding[] {
  const job = spec.jobTemplate.spec;
  if (spec.concurrencyPolicy !== "Forbid" || (job.activeDeadlineSeconds ?? job.template.spec.activeDeadlineSeconds))
    return [];
  return [
    {
      level: "warning",
      rule: "forbid-without-timeout",
      message:
        "With concurrencyPolicy: Forbid and no timeout, a run that hangs or cannot pull its image blocks for good.",
      fix: `Set ${POD}.activeDeadlineSeconds to more than a run ever takes.`,
    },
  ];
}

export function checkLogs({ spec }: AuditedCronJob): Finding[] {
  const { ttlSecondsAfterFinished: ttl = Infinity, activeDeadlineSeconds, template } = spec.jobTemplate.spec;
  const findings: Finding[] = [];
  const add = (level: Level, message: string, fix: string): number =>
    findings.push({ level, rule: "logs-discarded", message, fix });

  if (spec.failedJobsHistoryLimit === 0) {
    add("warning", "With failedJobsHistoryLimit: 0, a failed Job and its log go at once.", "Set it to 1 or more.");
  }
  if (ttl * SECOND < SHORT_TTL) {
    add(
      "warning",
      `With ttlSecondsAfterFinished: ${ttl}, a failed Job and its log are gone before anyone looks.`,
      `Remove it, since the history limits clean up too, or raise it to ${DAY / SECOND}.`,
    );
  }
  if (spec.successfulJobsHistoryLimit === 0) {
    add("note", "With successfulJobsHistoryLimit: 0, no log shows what a good run did.", "Set it to 1 or more.");
  }
  if (template.spec.restartPolicy === "OnFailure") {
    add(
      "note",
      "With restartPolicy: OnFailure, the pod and its log are deleted when the Job gives up.",
      "Set restartPolicy: Never. Each retry then has a pod and a log of its own.",
    );
  }
  if (
    activeDeadlineSeconds !== undefined &&
    (template.spec.activeDeadlineSeconds ?? Infinity) >= activeDeadlineSeconds
  ) {
    add(
      "note",
      "When the Job's activeDeadlineSeconds is up, the pod is deleted with the log that shows where it hung.",
      `Set a shorter ${POD}.activeDeadlineSeconds too. That one keeps the pod.`,
    );
  }
  return findings;
}

// What is likely to hurt in plain CronJobs.
import { attempt, InputError } from "../errors.js";
import { checkAcceptance, checkSpelling, unreadableTiming } from "./acceptance.js";
import type { Activity } from "./activity.js";
import { checkClockChanges } from "./clock-changes.js";
import { worstFirst, type Finding } from "./finding.js";
import { checkLastSuccess, checkOverrun, checkStuck, describeSuspension } from "./health.js";
import { hasStatus, type AuditedCronJob } from "./objects.js";
import { findPileUps, type Timed } from "./pile-ups.js";
import { checkDeadline, checkSurprises, whyItNeverFires } from "./schedule.js";
import { checkLogs, checkTimeout } from "./settings.js";
import { readTiming } from "./timing.js";

export interface CronJobFinding extends Finding {
  cronJob: AuditedCronJob;
}

/** The worst come first, and like ones in the order of their CronJobs. */
export function audit(cronJobs: AuditedCronJob[], activity: Activity, now: number): CronJobFinding[] {
  const findings: CronJobFinding[] = [];
  const firing: Timed[] = [];
  for (const cronJob of cronJobs) {
    const stuck = checkStuck({ cronJob, activity, now });
    const own = [...checkAcceptance(cronJob), ...checkTimeout(cronJob), ...checkLogs(cronJob), ...stuck];
    const timing = attempt(() => readTiming(cronJob));
    if (timing instanceof InputError) {
      own.push(unreadableTiming(cronJob, timing));
    } else {
      const { findings, fires } = checkTiming({ cronJob, timing }, now);
      own.push(...findings);
      if (fires) firing.push({ cronJob, timing });
      if (fires && hasStatus(cronJob)) {
        const input = { cronJob, ticks: timing.ticks, activity, now };
        own.push(...checkLastSuccess(input), ...(stuck.length > 0 ? [] : checkOverrun(input)));
      }
    }
    findings.push(...own.map((finding) => ({ ...finding, cronJob })));
  }
  for (const [cronJob, finding] of findPileUps(firing, now)) findings.push({ ...finding, cronJob });
  return findings.sort(worstFirst);
}

function checkTiming({ cronJob, timing }: Timed, now: number): { findings: Finding[]; fires: boolean } {
  const misspelt = checkSpelling(cronJob, timing);
  if (misspelt.length > 0) return { findings: misspelt, fires: false };
  const never = whyItNeverFires(cronJob, timing);
  const findings = never
    ? [never]
    : [...checkDeadline(cronJob), ...checkClockChanges(timing, now), ...checkSurprises(cronJob, timing)];
  if (!cronJob.spec.suspend) return { findings, fires: !never };

  // A suspended CronJob loses no run. One that could never fire is a template for runs by hand.
  if (never) return { findings: [], fires: false };
  const latent = findings.map((finding): Finding =>
    finding.level === "serious" ? { ...finding, level: "warning" } : finding,
  );
  return { findings: hasStatus(cronJob) ? [...latent, describeSuspension(cronJob)] : latent, fires: false };
}

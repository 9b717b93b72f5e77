// The alerts that no verdict brings, each once: an overrun, a slow run, a silence that ends on a failing job, too
// long a time with no success, and a Calendar that runs out.
import { ending } from "../../cronjob/jobs.js";
import { isSameJson } from "../../json.js";
import { createdAt } from "../../kubernetes.js";
import type { Agenda } from "../../policy/agenda/agenda.js";
import { warnOfEndings } from "../../policy/agenda/endings.js";
import type { Counted, Streak, Tidings } from "../../policy/alerts.js";
import {
  explainNoSuccess,
  noSuccessTimeOf,
  warn,
  warnIfStillFailing,
  warnOfNoSuccess,
  type Warning,
} from "../../policy/warnings.js";
import type { OpenRun } from "../../resource/status.js";
import { describeSilence } from "../../silence.js";
import { describePause } from "../../toggle.js";
import type { Effects } from "../effects.js";
import type { Announcement } from "../plan.js";
import type { Problem } from "../problems.js";
import type { Situation } from "../situation.js";
import { watchForSlowRuns } from "./slow-runs.js";
import type { Recorded } from "./verdicts.js";

export type WarningsInput = Pick<
  Situation,
  | "scheduledJob"
  | "spec"
  | "stored"
  | "observedSince"
  | "jobs"
  | "pods"
  | "pause"
  | "disabled"
  | "silence"
  | "lookedUp"
  | "now"
>;

export interface Findings {
  recorded: Recorded;
  active: OpenRun[];
  /** Those that were found elsewhere, such as an overrun. */
  warnings: Warning[];
  problem?: Problem;
  /** That of the job or of its chain's head, if it has exceptions or bounds. */
  agenda?: Agenda;
}

export interface Warned extends Effects {
  streak: Streak;
  active: OpenRun[];
  tidings: Tidings[];
  endingsWarned?: string[];
}

export function raiseWarnings(input: WarningsInput, findings: Findings): Warned {
  const { scheduledJob, spec, stored, silence, now } = input;
  const { recorded, agenda } = findings;
  const { endingsWarned } = stored.ledger;
  let { streak } = recorded;
  if (silence)
    return { streak, active: findings.active, tidings: [], endingsWarned, wakeTimes: [Date.parse(silence.until)] };

  const tidings: Tidings[] = [];
  const raise = (counted: Counted): void => {
    streak = counted.streak;
    if (counted.tidings) tidings.push(counted.tidings);
  };
  const isFailureTold = recorded.tidings.some(({ isAlert, standing }) => isAlert && standing);
  if (stored.silenced && !isFailureTold)
    raise(warnIfStillFailing(streak, spec, now, Date.parse(stored.silenced.until)));
  const { active, warnings, lookups, wakeTimes } = watchForSlowRuns(input, findings.active, recorded.history);
  for (const warning of [...findings.warnings, ...warnings]) raise(warn(streak, warning));
  const noSuccessAt = agenda?.hasEnded(now)
    ? Infinity
    : noSuccessTimeOf(streak, spec, createdAt(scheduledJob), agenda?.terms);
  if (now >= noSuccessAt && !active.some((run) => isAboutToSucceed(input, run)))
    raise(warnOfNoSuccess(streak, createdAt(scheduledJob), now, whyNoSuccess(input, findings)));
  const endings = agenda && !spec.after ? warnOfEndings(agenda, endingsWarned, now) : undefined;
  tidings.push(...(endings?.tidings ?? []));
  return {
    streak,
    active,
    tidings,
    endingsWarned: endings?.warned,
    events: tidings.map(announceWarning),
    lookups,
    wakeTimes: [...wakeTimes, noSuccessAt, endings?.wakeTime ?? Infinity],
  };
}

/** The verdict of a Job that is complete waits a moment for a pod that we cannot see. */
function isAboutToSucceed({ jobs }: WarningsInput, { jobUid }: OpenRun): boolean {
  return jobs.some((job) => job.metadata.uid === jobUid && ending(job)?.type === "Complete");
}

function whyNoSuccess(input: WarningsInput, { problem, active: [open], recorded }: Findings): string {
  const pause = input.disabled && describePause(input.disabled);
  const last = recorded.history?.[0];
  return explainNoSuccess({ isSuspended: input.pause === "Suspended", pause, problem: problem?.message, open, last });
}

function announceWarning({ notice = "Overrun", run }: Tidings): Announcement {
  const subject = notice === "Slow" ? `The Job ${run.jobName} is slow. ` : "";
  const message =
    notice === "StillFailing" ? "The silence has ended, and the job still fails." : `${subject}${run.message}`;
  return { type: "Warning", reason: notice, message };
}

export function announceSilence({ silence, stored }: Pick<Situation, "silence" | "stored">): Announcement[] {
  if (isSameJson(silence, stored.silenced)) return [];
  return silence
    ? [{ type: "Normal", reason: "Silenced", message: describeSilence(silence) }]
    : [{ type: "Normal", reason: "SilenceEnded", message: "Alerts are sent again." }];
}

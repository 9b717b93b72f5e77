// Why a message is sent, in the few words that a subject has room for.
import { zoneOf } from "../core/calendar/zone.js";
import { counted } from "../core/counted.js";
import { plainLine } from "../core/plain-text.js";
import { describeDuration } from "../core/resource/runs.js";
import type { Notification, Reason } from "../core/resource/status.js";
import { truncate } from "../core/text.js";
import { withMessageIn } from "../core/times-in-text.js";
import type { Report } from "./message.js";

const CAUSE_LENGTH = 80;

/** The first sentence of these verdicts' messages does not tell their cause. */
const CAUSES: Partial<Record<Reason, string>> = {
  Excepted: "it is excepted, and could not be moved to another day",
  CalendarMissing: "a Calendar is missing or invalid",
  ChainBroken: "its chain is broken",
};

export function causeOf(report: Report): string | undefined {
  const { notification, withoutLog } = report;
  const cause = wordsFor({ ...notification, run: withMessageIn(zoneOf(report), notification.run) }, withoutLog);
  return cause && truncate(plainLine(notification.digest ? `the newest: ${cause}` : cause), CAUSE_LENGTH);
}

function wordsFor(notification: Notification, withoutLog = false): string | undefined {
  const { notice, run, recovery } = notification;
  if (notice === "Overrun") return `${run.jobName} blocks later runs`;
  if (notice === "CronJobGone") return "its CronJob has been deleted, so it does not run";
  if (recovery) {
    const span = lengthOfTrouble(notification);
    if (recovery.failures === 0) return span && `after ${span} with no success`;
    return `after ${counted(recovery.failures, "failure")}${span ? ` in ${span}` : ""}`;
  }
  if (run.verdict === "Succeeded" || !run.message) return undefined;

  // What follows its colon is a guess, and too long.
  if (run.verdict === "Missed")
    return (run.reason && CAUSES[run.reason]) ?? firstSentenceOf(run.message).split(": ")[0];
  return run.reason === "ExitCode" ? describeExit(run.message, run.exitCode, withoutLog) : firstSentenceOf(run.message);
}

/** On a cluster the message has this start. In local mode it may be only the job's error. */
const EXIT = /^(?:The \w+|(Container "[^"]+")) exited with code \d+[.:]/;

function describeExit(message: string, exitCode: number | undefined, withoutLog: boolean): string {
  const container = EXIT.exec(message)?.[1];
  const exit = exitCode !== undefined && `exit code ${exitCode}${container ? ` in ${container.toLowerCase()}` : ""}`;
  // The error is the job's own text, like its log, and a subject is seen and stored in more places than a body.
  const error = !withoutLog && firstSentenceOf(message.replace(EXIT, "").replace(/ It was tried \d+ times\.$/, ""));
  return [exit, error].filter(Boolean).join(": ");
}

/** From the start of the trouble to the end of the run that recovered from it. */
export function lengthOfTrouble({ recovery, run }: Notification): string | undefined {
  return describeDuration({ startTime: recovery?.since, endTime: run.endTime });
}

function firstSentenceOf(text: string): string {
  return text.trim().split(/\.(?: [A-Z]|$)|\n/)[0] ?? "";
}

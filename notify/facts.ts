// What a message says of its run and its job, as a table.
import { zoneOf } from "../core/calendar/zone.js";
import { counted } from "../core/counted.js";
import { pageUrl } from "../core/page-url.js";
import { plainLine } from "../core/plain-text.js";
import { describeDuration } from "../core/resource/runs.js";
import type { Notification } from "../core/resource/status.js";
import { withMessageIn, withTimesIn } from "../core/times-in-text.js";
import { lengthOfTrouble } from "./cause.js";
import type { Report } from "./message.js";

export interface Fact {
  label: string;
  value: string;
  /** The value is an https URL, or one of the dashboard. */
  isLink?: boolean;
}

type Run = Notification["run"];
type Table = Record<string, string | undefined>;
type Show = (time: string | undefined) => string | undefined;

const OBSERVED = "cronward only reports on this CronJob, and starts and stops none of its runs.";

export function factsOf(report: Report): Fact[] {
  const { notification, clusterName, runbook, isObserved } = report;
  const show = timesShownFor(report);
  const table = notification.isSample
    ? { "Asked for": show(notification.run.scheduledTime) }
    : {
        ...ofRecovery(notification, show),
        ...ofEnd(withMessageIn(zoneOf(report), notification.run)),
        ...ofStanding(notification, show),
        ...ofRun(notification, show),
      };
  const needsRunbook = notification.run.verdict !== "Succeeded" || notification.notice || notification.digest;
  return [
    ...listFacts({ Cluster: clusterName, ...table, Observed: isObserved ? OBSERVED : undefined }),
    ...linkToPage("Dashboard", pageOf(report)),
    ...linkTo("Runbook", needsRunbook ? runbook : undefined),
  ];
}

/** The run's page in the shared dashboard, or else the job's. */
export function pageOf({ dashboardUrl, job, notification }: Report): string | undefined {
  if (!dashboardUrl || !job.namespace) return undefined;
  const { run } = notification;
  const hasPage = !namesBlocker(notification) && (run.jobName ?? run.verdict);
  return pageUrl(dashboardUrl, job.namespace, job.name, hasPage ? run : undefined);
}

/** The Job that it names is in the way, and may be another job's. */
function namesBlocker({ notice }: Notification): boolean {
  return notice === "NoSuccess" || notice === "Overrun";
}

export function listFacts(table: Table): Fact[] {
  return Object.entries(table).flatMap(([label, value]) => (value ? [{ label, value: plainLine(value) }] : []));
}

export function linkTo(label: string, url: string | undefined): Fact[] {
  return url ? [{ label, value: plainLine(url), isLink: url.startsWith("https://") }] : [];
}

/** An administrator chose this URL, so it is a link also with the plain http of a port-forward. */
export function linkToPage(label: string, url: string | undefined): Fact[] {
  return url ? [{ label, value: url, isLink: true }] : [];
}

/** Puts each UTC time in a text into the job's zone. */
export function timesShownFor(report: Report): Show {
  const zone = zoneOf(report);
  return (text) => withTimesIn(zone, text);
}

export function describeVerdict({ verdict, reason }: Pick<Run, "verdict" | "reason">): string | undefined {
  return reason ? `${verdict} (${reason})` : verdict;
}

export function standsForSeveral({ count = 1 }: Run): boolean {
  return count > 1;
}

function ofEnd(run: Notification["run"]): Table {
  return {
    Verdict: describeVerdict(run),
    Cause: run.message,
    "Exit code": run.exitCode?.toString(),
  };
}

function ofRun(notification: Notification, show: Show): Table {
  const { run, notice } = notification;
  // These have no run of their own: their trigger and time only fill the fields.
  if (notice === "CalendarEnding") return {};
  if (notice === "CronJobGone") return { "Was due": show(run.scheduledTime) };
  if (namesBlocker(notification)) return { "Blocked by": run.jobName };
  return {
    Run: run.jobName,
    Trigger: run.by ? `${run.trigger}, by ${run.by}` : run.trigger,
    ...(standsForSeveral(run)
      ? {
          Occurrences: `${run.count} in a row`,
          "The first": show(run.firstScheduledTime),
          "The last": show(run.scheduledTime),
        }
      : { Scheduled: show(run.scheduledTime) }),
    "Moved from": show(run.movedFrom),
    Started: show(run.startTime),
    Ended: show(run.endTime),
    Duration: describeDuration(run),
  };
}

function ofStanding({ standing }: Notification, show: Show): Table {
  if (!standing) return {};
  const { consecutiveFailures, lastSuccessTime } = standing;
  return {
    Failures: consecutiveFailures > 0 ? `${consecutiveFailures} in a row` : undefined,
    "Last success": show(lastSuccessTime) ?? "none on record",
  };
}

function ofRecovery(notification: Notification, show: Show): Table {
  const { recovery } = notification;
  if (!recovery) return {};
  const { failures, verdict, exitCode, since } = recovery;
  const last = verdict && `${describeVerdict(recovery)}${exitCode ? ` with exit code ${exitCode}` : ""}`;
  return {
    "Recovered from":
      failures > 0 ? `${counted(failures, "failure")}${failures > 1 ? " in a row" : ""}` : "too long with no success",
    "Last failure": last,
    Since: show(since),
    After: lengthOfTrouble(notification),
  };
}

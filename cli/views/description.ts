// The screen of `describe`: facts under their labels, the job's chain, and then the latest runs.
import { zoneOf } from "../../core/calendar/zone.js";
import type { ChainView } from "../../core/chain-view.js";
import { counted } from "../../core/counted.js";
import type { OpenRunView } from "../../core/open-run-view.js";
import { alertsOf } from "../../core/policy/alerts.js";
import { describeEnd, formatDuration } from "../../core/resource/runs.js";
import { describeSilence } from "../../core/silence.js";
import { SECOND } from "../../core/time.js";
import { withMessageIn } from "../../core/times-in-text.js";
import { print, printColumns, printTable, type Cell } from "../output.js";
import { chainTable } from "./chain.js";
import { describeOverdue, describeRefusedStatus } from "./hindrances.js";
import { historyTable, type HistoryLayout } from "./history.js";
import type { JobDescription } from "./job-view.js";
import { stateCell } from "./list.js";
import { timeSince } from "./open-runs.js";
import { observedFacts, sharingFacts, timingFacts, type Fact } from "./timing-facts.js";

/** Of the open runs, and of the verdicts. */
const RUNS_SHOWN = 5;

const SOURCES = {
  namespace: "The job names nobody, so these come from its namespace's annotations.",
  chart: "The job names nobody, so these come from the chart's notifications.fallback.",
};

const red = (text: string): Cell => ({ text, color: "red" });
const yellow = (text: string): Cell => ({ text, color: "yellow" });

export function printDescription(job: JobDescription, layout: HistoryLayout): void {
  printColumns(factRows(job, layout.now));
  if (job.chain) printChain(job, job.chain, layout.now);
  const active = foremost(job.active);
  const runs = job.runs.slice(0, RUNS_SHOWN);
  const { headings, rows } = historyTable([{ ...job, active, runs }], layout);
  if (rows.length === 0) return print(job.observed ? "\nNo run has been observed yet." : "\nIt has not run yet.");
  print("");
  printTable(headings, rows);
  const rest = job.active.length + job.runs.length - rows.length;
  if (rest > 0) print({ text: `The history has ${rest} more.`, color: "dim" });
}

function printChain(job: JobDescription, chain: ChainView, now: number): void {
  const zone = zoneOf(job);
  const movedFrom = chain.steps.map(({ open, run }) => (open ?? run)?.movedFrom).find(Boolean);
  const move = movedFrom ? `, moved from ${zone.show(movedFrom)}` : "";
  print(chain.scheduledTime ? `\nIts chain, for ${zone.show(chain.scheduledTime)}${move}:` : "\nIts chain:");
  const { headings, rows } = chainTable(chain, { name: job.name, zone, now });
  printTable(headings, rows);
}

/** A long queue must not hide the run that it waits for. */
function foremost(active: OpenRunView[]): OpenRunView[] {
  const startedFirst = active.toSorted((a, b) => Number(a.state === "Waiting") - Number(b.state === "Waiting"));
  return active.filter((run) => startedFirst.indexOf(run) < RUNS_SHOWN);
}

export function factRows(job: JobDescription, now: number): Cell[][] {
  const names: Fact[] = [
    ["Name", job.name],
    ["Namespace", job.namespace],
  ];
  const terms = job.observed ? observedFacts(job) : sharingFacts(job);
  return [...names, ...timingFacts(job), ...terms, ...stateFacts(job, now), ...alertFacts(job)].flatMap(
    ([label, ...lines]) => lines.filter(Boolean).map((line, index) => [index === 0 ? `${label}:` : "", line]),
  );
}

function stateFacts(job: JobDescription, now: number): Fact[] {
  const { statusRefused, problems = [], overdue, pauses, nextRunTime } = job;
  const { lastSuccessTime, lastFailure, consecutiveFailures } = job;
  const { show } = zoneOf(job);
  const failure = lastFailure && withMessageIn(zoneOf(job), lastFailure);
  const streak = consecutiveFailures ? red(`${counted(consecutiveFailures, "failure")} in a row`) : undefined;
  return [
    ["State", stateCell(job, now) ?? "The operator has not seen it yet."],
    [
      "Problems",
      statusRefused && red(describeRefusedStatus(statusRefused)),
      ...problems.map(({ type, reason, message }) => red(`${type} is False (${reason}): ${message}`)),
      overdue && red(describeOverdue(overdue, show)),
    ],
    [
      "Paused",
      job.state === "Suspended" && yellow(job.observed ? "The CronJob's suspend is true." : "suspend is true."),
      ...pauses.map(({ message }) => yellow(message)),
    ],
    ["Next run", nextRunTime ? show(nextRunTime) : job.state === "Ended" && "None: its schedule has ended."],
    ["Last success", lastSuccessTime ? `${show(lastSuccessTime)}, ${timeSince(lastSuccessTime, now)} ago` : "None"],
    ["Last failure", failure && `${show(failure.scheduledTime)}: ${describeEnd(failure)}`, streak],
  ];
}

function alertFacts(job: JobDescription): Fact[] {
  const { recipients, silenced, unsent, alerts } = job;
  const { email = [], emailOnFailure = [], channels, source } = recipients;
  const told = [
    emailOnFailure.length > 0 && `Of failures: ${emailOnFailure.join(", ")}`,
    email.length > 0 && `Of every run: ${email.join(", ")}`,
    channels.length > 0 && `Channels: ${channels.join(", ")}`,
  ];
  const nobody = yellow("Nobody. Give the job emailOnFailure, email or alerts.channels.");
  return [
    ["Told", ...(told.some(Boolean) ? told : [nobody]), source && SOURCES[source]],
    ["Alerts", told.some(Boolean) && describeAlerts(job)],
    ["Silenced", silenced && yellow(describeSilence(silenced, zoneOf(job).show))],
    ["Unsent", unsent > 0 && yellow(counted(unsent, "notification"))],
    ["Runbook", alerts?.runbook],
  ];
}

function describeAlerts(job: JobDescription): string {
  const { afterFailures, repeatSeconds, noSuccessForSeconds, slowAfterSeconds, slowFactor, onRecovery } = alertsOf(job);
  const inWords = (seconds: number): string => formatDuration(seconds * SECOND);
  const failures = afterFailures === 1 ? "On a failure" : `From ${afterFailures} failures in a row`;
  const occasions = [
    repeatSeconds ? `${failures}, at most every ${inWords(repeatSeconds)}` : failures,
    noSuccessForSeconds && `after ${inWords(noSuccessForSeconds)} with no success`,
    slowAfterSeconds && `when a run takes ${inWords(slowAfterSeconds)}`,
    slowFactor && `when a run takes ${slowFactor} times the usual`,
    onRecovery && "on recovery",
  ];
  return occasions.filter(Boolean).join("; ");
}

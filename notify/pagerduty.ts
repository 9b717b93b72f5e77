// PagerDuty's Events API v2. Each job has one incident, which its alerts open and its next success resolves.
import { hostname } from "node:os";
import { shortHash, truncate } from "../core/text.js";
import { pageOf } from "./facts.js";
import { composeMessage, headingOf, summaryOf, type Message, type Report } from "./message.js";

export const PAGERDUTY_URL = "https://events.pagerduty.com/v2/enqueue";

/** With the hash, a key stays within PagerDuty's 255 characters. */
const KEY_NAME_LENGTH = 200;
const SUMMARY_LENGTH = 1024;

/** In a digest the newest run decides, since it says how the job is doing now. */
export function renderPagerDuty(report: Report, routingKey: string): string {
  const { job, notification } = report;
  const { run, notice, isSample } = notification;
  const incident = { routing_key: routingKey, dedup_key: dedupKeyOf(report) };
  if (run.verdict === "Succeeded") return JSON.stringify({ ...incident, event_action: "resolve" });

  const message = composeMessage(report);
  return JSON.stringify({
    ...incident,
    event_action: "trigger",
    client: "cronward",
    client_url: pageOf(report),
    payload: {
      summary: truncate(summaryOf(message), SUMMARY_LENGTH),
      source: placeOf(report) ?? "kubernetes",
      severity: severityOf(report),
      component: job.name,
      group: job.namespace,
      class: isSample ? "Test" : (notice ?? run.reason),
      custom_details: detailsOf(message),
    },
    links: message.facts.flatMap(({ label, value, isLink }) => (isLink ? { href: value, text: label } : [])),
  });
}

/** Later alerts join an open incident without raising it, so a warning that shares it is as urgent as a failure. */
function severityOf({ notification: { notice, isSample } }: Report): string {
  if (isSample) return "info";
  return notice === "CalendarEnding" ? "warning" : "error";
}

function placeOf({ clusterName, job }: Report): string | undefined {
  return clusterName ?? (job.namespace ? undefined : hostname());
}

/** A sample and a Calendar's end have keys of their own, so they leave the job's incident as it is. */
function dedupKeyOf(report: Report): string {
  const { job, local, notification } = report;
  const place = placeOf(report);
  const sample = notification.isSample && notification.id;
  const topic = sample ? "test" : notification.notice === "CalendarEnding" && "calendar";
  const name = ["cronward", topic, place, job.namespace, job.name].filter(Boolean).join("/");
  return `${name.slice(0, KEY_NAME_LENGTH)}/${shortHash([place, local?.stateDir, job.namespace, job.name, sample || topic || null])}`;
}

function detailsOf({ preface, facts, commands, log }: Message): Record<string, string | undefined> {
  return {
    Note: preface,
    ...Object.fromEntries(facts.map(({ label, value }) => [label, value])),
    ...Object.fromEntries(commands.cronward.map(({ purpose, line }) => [purpose, line])),
    ...Object.fromEntries(commands.kubectl.map(({ purpose, line }) => [`${purpose} (kubectl)`, line])),
    ...(log && "lines" in log && { [headingOf(log)]: log.lines }),
  };
}

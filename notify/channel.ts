import { createHmac } from "node:crypto";
import type { Delivery, Sender } from "./delivery.js";
import { pageOf } from "./facts.js";
import { composeMessage, ownWordsOf, shownLogOf, summaryOf, type Report } from "./message.js";
import { PAGERDUTY_URL, renderPagerDuty } from "./pagerduty.js";
import { postOnceMade, type Answer, type Post } from "./post.js";
import type { Secret } from "./secret.js";
import { renderSlack } from "./slack.js";
import { renderTeams } from "./teams.js";

export const CHANNEL_TYPES = ["webhook", "slack", "teams", "pagerduty", "heartbeat"] as const;

export interface ChannelSettings {
  type: (typeof CHANNEL_TYPES)[number];
  secret: Secret;
}

interface ChannelPost extends Post {
  /** Its URL is this job's alone, so the answer says nothing of other jobs'. */
  isJobsOwn?: boolean;
}

const JSON_BODY = { "content-type": "application/json" };

/** These are about the message itself. Any other answer may be mended by an administrator, or by time. */
const FINAL_STATUSES = [400, 410, 413, 415, 422];

export function openChannel(name: string, settings: ChannelSettings): Sender {
  return {
    async send(report) {
      const made = postFor(settings, report);
      const answer = await postOnceMade(made);
      return deliveryOf(name, answer, answer.status !== undefined && (await made).isJobsOwn);
    },
  };
}

async function postFor({ type, secret }: ChannelSettings, report: Report): Promise<ChannelPost> {
  const url = await secret("url", { byDefault: type === "pagerduty" ? PAGERDUTY_URL : undefined });
  switch (type) {
    case "webhook":
      return webhookPost(url, await secret("signingKey"), report);
    case "slack":
      return { url, headers: JSON_BODY, body: renderSlack(composeMessage(report)) };
    case "teams":
      return { url, headers: JSON_BODY, body: renderTeams(composeMessage(report)) };
    case "pagerduty":
      return { url, headers: JSON_BODY, body: renderPagerDuty(report, await secret("routingKey")) };
    case "heartbeat":
      return heartbeatPost(url, report);
  }
}

function deliveryOf(name: string, { isTaken, words, status = 503, retryAfterMs }: Answer, isJobsOwn = false): Delivery {
  const answers = new Map([[name, words]]);
  if (isTaken) return { delivered: [name], refused: [], answers };
  return {
    delivered: [],
    refused: FINAL_STATUSES.includes(status) ? [name] : [],
    error: `Channel ${name}: ${words}.`,
    outage: !isJobsOwn && (status >= 500 || status === 429 || retryAfterMs !== undefined),
    retryAfterMs,
    answers,
  };
}

/** Signed as https://www.standardwebhooks.com specifies, so that its libraries can verify it. */
function webhookPost(url: string, signingKey: string, report: Report): Post {
  const { job, log, notification, clusterName, timeZone, runbook, isObserved } = report;
  const { id, notice, run, digest, standing, recovery, isSample } = notification;
  const type = isSample ? "run.test" : `run.${(notice ?? run.verdict)?.toLowerCase()}`;
  const message = composeMessage(report);
  const body = JSON.stringify({
    type,
    id,
    title: message.title,
    summary: summaryOf(message),
    clusterName,
    job,
    observed: isObserved || undefined,
    timeZone,
    runbook,
    pageUrl: pageOf(report),
    run,
    standing,
    recovery,
    digest,
    log: log?.text,
    logText: shownLogOf(message)?.lines,
    logCutBy: log?.cutBy,
  });
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = signingKey.startsWith("whsec_") ? Buffer.from(signingKey.slice("whsec_".length), "base64") : signingKey;
  const signature = `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature };
  return { url, headers: { ...JSON_BODY, ...headers }, body };
}

/** As Healthchecks takes it: the URL itself for a success, /fail for a failure, and /log for what is to change nothing. */
function heartbeatPost(template: string, report: Report): ChannelPost {
  const { namespace = "", name } = report.job;
  const url = template.replaceAll("{namespace}", namespace).replaceAll("{name}", name);
  const signal = signalOf(report);
  return {
    url: signal ? url.replace(/\/?(?=\?|$)/, signal) : url,
    body: [ownWordsOf(composeMessage(report)), pageOf(report)].filter(Boolean).join("\n"),
    isJobsOwn: url !== template,
  };
}

function signalOf({ notification: { run, notice, isSample } }: Report): string | undefined {
  if (isSample || notice === "CalendarEnding") return "/log";
  return run.verdict === "Succeeded" ? undefined : "/fail";
}

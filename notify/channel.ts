import { createHmac } from "node:crypto";
import { unavailable, type Delivery, type Sender } from "./delivery.js";
import { composeMessage, type Report } from "./message.js";
import { post, type Failure, type Post } from "./post.js";
import { renderSlack } from "./slack.js";

export const CHANNEL_TYPES = ["webhook", "slack", "heartbeat"] as const;

export interface ChannelSettings {
  type: (typeof CHANNEL_TYPES)[number];
  url?: string;
  signingKey?: string;
}

const JSON_BODY = { "content-type": "application/json" };

/** These are about the message itself. Any other answer may be mended by an administrator, or by time. */
const FINAL_STATUSES = [400, 410, 413, 415, 422];

export function openChannel(name: string, { type, url, signingKey }: ChannelSettings): Sender {
  const lacking = (key: string): Sender =>
    unavailable(`Channel ${name}: its Secret has no key "${key}". Add it, and restart the operator.`);
  const sending = (postFor: (report: Report) => Post): Sender => ({
    send: async (report) => deliveryOf(name, await post(postFor(report))),
  });
  if (!url) return lacking("url");
  switch (type) {
    case "webhook":
      return signingKey ? sending((report) => webhookPost(url, signingKey, report)) : lacking("signingKey");
    case "slack":
      return sending((report) => ({ url, headers: JSON_BODY, body: renderSlack(composeMessage(report)) }));
    case "heartbeat":
      return sending((report) => heartbeatPost(url, report));
  }
}

function deliveryOf(name: string, failure: Failure | undefined): Delivery {
  if (!failure) return { delivered: [name], refused: [] };
  const { status = 503, error } = failure;
  return {
    delivered: [],
    refused: FINAL_STATUSES.includes(status) ? [name] : [],
    error: `Channel ${name}: ${error}.`,
    outage: status >= 500 || status === 429,
  };
}

/** Signed as https://www.standardwebhooks.com specifies, so that its libraries can verify it. */
function webhookPost(url: string, signingKey: string, report: Report): Post {
  const { job, log, notification } = report;
  const { id, notice, run, digest } = notification;
  const type = `run.${(notice ?? run.verdict)?.toLowerCase()}`;
  const body = JSON.stringify({ type, id, title: composeMessage(report).title, job, run, digest, log });
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = signingKey.startsWith("whsec_") ? Buffer.from(signingKey.slice("whsec_".length), "base64") : signingKey;
  const signature = `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature };
  return { url, headers: { ...JSON_BODY, ...headers }, body };
}

/** As Healthchecks takes it: the URL itself for a success, and with /fail for anything else. */
function heartbeatPost(template: string, report: Report): Post {
  const { namespace = "", name } = report.job;
  const url = template.replaceAll("{namespace}", namespace).replaceAll("{name}", name);
  const hasSucceeded = report.notification.run.verdict === "Succeeded";
  return { url: hasSucceeded ? url : url.replace(/\/?(?=\?|$)/, "/fail"), body: composeMessage(report).title };
}

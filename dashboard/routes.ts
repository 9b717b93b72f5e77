import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { dayAhead } from "../core/day-ahead.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { keyOf } from "../kube/resources.js";
import type { Feed } from "./feed.js";
import { detailOf } from "./job-views.js";
import { runLogOf } from "./run-log.js";
import { refuse, type Route } from "./server.js";
import type { Source } from "./source.js";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="#2f6fde" stroke-width="2"><circle cx="8" cy="8" r="7"/><path d="M8 4v4l3 2"/></svg>`;

/** The guard has checked the token, so it is our own. */
const pageWith = (token: string | null): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cronward</title>
<link rel="icon" href="/icon.svg?token=${token}">
<link rel="stylesheet" href="/dashboard.css?token=${token}">
<script type="module" src="/dashboard.js?token=${token}"></script>
<body><noscript>The dashboard needs JavaScript.</noscript></body>
</html>
`;

export function routesOf(source: Source, feed: Feed): Map<string, Route> {
  const ofJob =
    (view: (job: ScheduledJob, query: URLSearchParams) => object): Route =>
    async (query, response) => {
      const job = feed.jobs.get(keyOf({ namespace: query.get("namespace") ?? "", name: query.get("name") ?? "" }));
      if (!job) return refuse(response, 404, "There is no such job.");
      sendJson(response, await Promise.resolve(view(job, query)));
    };
  return new Map<string, Route>([
    ["/", (query, response) => send(response, "text/html", pageWith(query.get("token")))],
    ["/icon.svg", (_, response) => send(response, "image/svg+xml", ICON)],
    ["/dashboard.js", built("dashboard.js", "text/javascript")],
    ["/dashboard.css", built("dashboard.css", "text/css")],
    ["/api/job", ofJob((job) => detailOf(job, feed.jobs.all(), source.flags))],
    ["/api/log", ofJob((job, query) => runLogOf(source, job, query.get("run") ?? ""))],
    ["/api/day", (_, response) => sendJson(response, dayAhead(feed.jobs.all(), Date.now()))],
    ["/api/updates", (_, response) => streamUpdates(feed, response)],
  ]);
}

function streamUpdates(feed: Feed, response: ServerResponse): void {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.on(
    "close",
    feed.subscribe((update) => response.write(`data: ${JSON.stringify(update)}\n\n`)),
  );
}

/** A file that the build has put beside the command's bundle. */
function built(name: string, type: string): Route {
  return async (_, response) => send(response, type, await readFile(join(import.meta.dirname, name)));
}

function sendJson(response: ServerResponse, data: unknown): void {
  send(response, "application/json", JSON.stringify(data));
}

function send(response: ServerResponse, type: string, body: string | Buffer): void {
  response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
}

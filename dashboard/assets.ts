// The page, and the files that it loads.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { send, type Exchange } from "./http.js";
import type { Viewer } from "./viewer.js";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="#2f6fde" stroke-width="2"><circle cx="8" cy="8" r="7"/><path d="M8 4v4l3 2"/></svg>`;

/** These hold nothing of the cluster's. */
export const ASSETS: Record<string, { GET: (exchange: Exchange) => unknown }> = {
  "/icon.svg": { GET: ({ response }) => send(response, "image/svg+xml", ICON) },
  "/dashboard.js": built("dashboard.js", "text/javascript"),
  "/dashboard.css": built("dashboard.css", "text/css"),
};

/** A file that the build has put beside the program's bundle. */
function built(name: string, type: string): (typeof ASSETS)[string] {
  return { GET: async ({ response }) => send(response, type, await readFile(join(import.meta.dirname, name))) };
}

export function sendPage({ response }: Exchange, { urlToken }: Viewer): void {
  const query = urlToken ? `?token=${urlToken}` : "";
  const body = `<script type="module" src="/dashboard.js${query}"></script>
<noscript>The dashboard needs JavaScript.</noscript>`;
  send(response, "text/html", documentWith(body, query));
}

/** @param body HTML. */
export function documentWith(body: string, query = ""): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cronward</title>
<link rel="icon" href="/icon.svg${query}">
<link rel="stylesheet" href="/dashboard.css${query}">
<body>${body}</body>
</html>
`;
}

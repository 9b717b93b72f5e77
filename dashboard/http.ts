// Takes each request past a guard to its route.
import { createHash, timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { InputError } from "../core/errors.js";
import { Refusal } from "../net/refusal.js";
import type { Explain } from "./source.js";
import type { Viewer } from "./viewer.js";
import { CSRF_HEADER, type Session } from "./views.js";

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** Only its path and its query mean anything. */
  url: URL;
}

/** Says who is asking, or throws a Refusal. It resolves to `undefined` if it has answered by itself. */
export type Guard = (exchange: Exchange) => Promise<Viewer | undefined>;

/** What it resolves to is sent as JSON, unless it has answered by itself. */
export type Route = (exchange: Exchange, viewer: Viewer) => unknown;

export type Routes = Record<string, { GET: Route } | { POST: Route }>;

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** The server does not listen yet. */
export function createDashboard(routes: Routes, guard: Guard, explain: Explain): Server {
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const exchange = { request, response, url: new URL(`http://dashboard/${request.url?.slice(1)}`) };
    const viewer = await guard(exchange);
    if (!viewer) return;
    const [method, route] = Object.entries(routes[exchange.url.pathname] ?? {})[0] ?? [];
    if (!method || !route) throw new Refusal(404, "There is no such page.");
    if (request.method !== method) {
      response.setHeader("allow", method);
      throw new Refusal(405, `This route takes only ${method}.`);
    }
    if (method === "POST") checkCsrfToken(request, viewer);
    const result: unknown = await route(exchange, viewer);
    if (!response.headersSent) send(response, "application/json", JSON.stringify(result));
  }

  return createServer((request, response) => {
    response.setHeaders(new Map(Object.entries(HEADERS)));
    answer(request, response).catch((error: unknown) => {
      const code = error instanceof Refusal ? error.code : error instanceof InputError ? 400 : 500;
      const message = code === 500 ? explain(error) : (error as Error).message;
      if (response.headersSent) response.destroy();
      else send(response, "text/plain", `${message}\n`, code);
    });
  });
}

/** Another site's page can make the browser send a cookie, but cannot read the token. */
export function checkCsrfToken({ headers }: IncomingMessage, { csrfToken }: Session): void {
  if (!isSameSecret(String(headers[CSRF_HEADER]), csrfToken)) {
    throw new Refusal(403, "The request did not come from this dashboard's page. Reload it, and try again.");
  }
}

export function isSameSecret(given: string, secret: string): boolean {
  const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digestOf(given), digestOf(secret));
}

export function send(response: ServerResponse, type: string, body: string | Buffer, code = 200): void {
  response.writeHead(code, { "content-type": `${type}; charset=utf-8` }).end(body);
}

// The guard in front of every route: this machine only, with the token, and nothing but reading.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { InputError } from "../core/errors.js";
import type { Explain } from "./source.js";

export type Route = (query: URLSearchParams, response: ServerResponse) => unknown;

const LOOPBACK = "127.0.0.1";

/** Any port, since a tunnel may have another. A page that rebinds its own name to loopback still sends that name. */
const OUR_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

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

/** Resolves to the URL that opens it. The token is in no cookie, which every other port of this machine would get. */
export async function serve(routes: Map<string, Route>, port: number, explain: Explain): Promise<string> {
  const token = randomBytes(24).toString("hex");
  const server = createServer((request, response) => {
    response.setHeaders(new Map(Object.entries(HEADERS)));
    answer(request, response, routes, Buffer.from(token)).catch((error) => refuse(response, 500, explain(error)));
  });
  await once(server.listen(port, LOOPBACK), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(`Cannot listen on port ${port} (${code}). Choose another with --port, or leave it out.`);
  });
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`;
}

async function answer(
  { method, url = "", headers }: IncomingMessage,
  response: ServerResponse,
  routes: Map<string, Route>,
  token: Buffer,
): Promise<unknown> {
  if (!OUR_HOST.test(headers.host ?? "")) return refuse(response, 403, `Use the address ${LOOPBACK} or localhost.`);
  const { pathname, searchParams } = new URL(`http://${LOOPBACK}/${url.slice(1)}`);
  const given = Buffer.from(searchParams.get("token") ?? "");
  if (given.length !== token.length || !timingSafeEqual(given, token)) {
    return refuse(response, 401, "Open the URL that `cronward dashboard` printed. Its token changes at each start.");
  }
  if (method !== "GET") return refuse(response.setHeader("allow", "GET"), 405, "The dashboard only reads.");
  const route = routes.get(pathname);
  return route ? await route(searchParams, response) : refuse(response, 404, "There is no such page.");
}

export function refuse(response: ServerResponse, code: number, message: string): void {
  if (!response.headersSent) response.writeHead(code, { "content-type": "text/plain; charset=utf-8" });
  response.end(`${message}\n`);
}

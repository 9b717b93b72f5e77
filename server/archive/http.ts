import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type Server,
} from "node:http";
import type { Logger } from "pino";
import { Refusal } from "../../net/refusal.js";
import { SERVER } from "../../core/archive/reading.js";
import { InputError, messageOf } from "../../core/errors.js";
import { endOf, SILENCE_MS } from "../connections.js";

export interface Request {
  headers: IncomingHttpHeaders;
  parameters: URLSearchParams;
  /** Calls back once the route has finished, and its answer has been sent or the caller has gone. */
  onEnd: (callback: () => void) => void;
}

/** A Buffer is sent as it is, and anything else as JSON. */
export type Answer = object;

export type Route = (request: Request) => Promise<Answer>;

const HEADERS_BY_CODE: Record<number, OutgoingHttpHeaders> = { 405: { allow: "GET" }, 429: { "retry-after": "1" } };

/** Answers a GET for each path. The server does not listen yet. */
export function serve(routes: Record<string, Route>, log: Logger): Server {
  const byPath = new Map(Object.entries(routes));

  async function answer(
    { method, url = "", headers }: IncomingMessage,
    onEnd: Request["onEnd"],
  ): Promise<[number, Answer]> {
    const [path = ""] = url.split("?");
    try {
      const route = byPath.get(path);
      if (!route) throw new Refusal(404, `There is no such route. There are: ${[...byPath.keys()].join(", ")}.`);
      if (method !== "GET") throw new Refusal(405, "This route takes only GET.");
      return [200, await route({ headers, parameters: new URLSearchParams(url.slice(path.length)), onEnd })];
    } catch (error) {
      // With no `kind`, a client can tell it from the Status of the API server, whose proxy passes it on.
      if (error instanceof Refusal) return [error.code, { message: error.message }];
      if (error instanceof InputError) return [400, { message: error.message }];
      log.error({ path, error: messageOf(error) }, "A request failed");
      return [503, { message: `The request failed. The log of ${SERVER.name} says why.` }];
    }
  }

  const server = createServer((request, response) => {
    const closed = endOf(response);
    const callbacks: (() => void)[] = [];
    void answer(request, (callback) => callbacks.push(callback)).then(async ([code, content]) => {
      const isBytes = Buffer.isBuffer(content);
      const body = isBytes ? content : JSON.stringify(content);
      // A connection that is kept alive would hold up the shutdown.
      if (!server.listening) response.setHeader("connection", "close");
      response.writeHead(code, {
        "content-type": isBytes ? "application/octet-stream" : "application/json",
        "content-length": Buffer.byteLength(body),
        "cache-control": "no-store",
        "x-content-type-options": "nosniff",
        ...HEADERS_BY_CODE[code],
      });
      response.end(body);
      await closed;
      for (const callback of callbacks) callback();
    });
  });
  return server.setTimeout(SILENCE_MS);
}

import { createServer, type Server } from "node:http";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import { messageOf } from "../core/errors.js";

const PORT = 8080;

/** Serves /metrics, and answers the path of each check with 200 while it holds, and with 503 otherwise. */
export function serveHttp(registry: Registry, checks: Record<string, () => boolean>, log: Logger): Server {
  const byPath = new Map(Object.entries(checks));
  return createServer(({ url = "" }, response) => {
    const [path = ""] = url.split("?");
    const check = byPath.get(path);
    if (check) return void response.writeHead(check() ? 200 : 503).end();
    if (path !== "/metrics") return void response.writeHead(404).end();
    registry.metrics().then(
      (text) => response.writeHead(200, { "content-type": registry.contentType }).end(text),
      (error: unknown) => {
        log.error({ error: messageOf(error) }, "The metrics could not be collected");
        response.writeHead(500).end();
      },
    );
  }).listen(PORT);
}

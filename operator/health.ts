import { createServer, type Server } from "node:http";

const PORT = 8080;

/** Answers each path with 200 while its check holds, and with 503 otherwise. */
export function serveHealth(checks: Record<string, () => boolean>): Server {
  const byPath = new Map(Object.entries(checks));
  return createServer(({ url = "" }, response) => {
    const check = byPath.get(url);
    response.writeHead(check ? (check() ? 200 : 503) : 404).end();
  }).listen(PORT);
}

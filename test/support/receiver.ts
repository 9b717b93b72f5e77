import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";

type Answer = number | { status?: number; headers?: object; json?: object } | undefined;

interface Options {
  host?: string;
  port?: number;
  /** With one, it speaks HTTPS. */
  certificate?: { key: string; cert: string };
  /** Gives the status, a whole answer, or nothing to stay silent. By default /503 answers 503. */
  answer?: (path: string, request: { headers: object; body: string }) => Answer;
}

/** A web server that keeps what it is sent. */
export async function startReceiver({
  host = "127.0.0.1",
  port = 0,
  certificate,
  answer = (path) => Number(/^\/(\d{3})/.exec(path)?.[1] ?? 200),
}: Options = {}) {
  const posts = [];
  const serve = async (request, response) => {
    const post = { path: request.url, headers: request.headers, body: await text(request), time: Date.now() };
    const given = answer(post.path, post);
    const { status, headers, json } = typeof given === "object" ? { status: 200, ...given } : { status: given };
    posts.push({ ...post, status });
    if (status) response.writeHead(status, { location: "/elsewhere", ...headers }).end(JSON.stringify(json));
  };
  const server = certificate ? createTlsServer(certificate, serve) : createServer(serve);
  await once(server.listen(port, host), "listening");
  const close = () => server.close().closeAllConnections();
  return { posts, url: `${certificate ? "https" : "http"}://${host}:${server.address().port}`, close };
}

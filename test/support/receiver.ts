import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A web server that keeps what it is sent. `answer` gives the status, or nothing to stay silent. By default /503 answers 503. */
export async function startReceiver({
  host = "127.0.0.1",
  port = 0,
  answer = (path: string) => Number(/^\/(\d{3})/.exec(path)?.[1] ?? 200),
} = {}) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const post = {
      path: request.url,
      headers: request.headers,
      body: await text(request),
      status: answer(request.url),
    };
    posts.push(post);
    if (post.status) response.writeHead(post.status, { location: "/elsewhere" }).end();
  });
  await once(server.listen(port, host), "listening");
  const close = () => server.close().closeAllConnections();
  return { posts, url: `http://${host}:${server.address().port}`, close };
}

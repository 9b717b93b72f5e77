import { once } from "node:events";
import { createServer } from "node:net";

/** For a program that cannot choose its own port and say which. */
export async function freePort(host = "127.0.0.1"): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, host), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

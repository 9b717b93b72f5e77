// The guard of `cronward dashboard`: this machine only, and with the token.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { InputError } from "../core/errors.js";
import { Refusal } from "../net/refusal.js";
import { createDashboard, isSameSecret, type Guard, type Routes } from "./http.js";
import type { Explain } from "./source.js";
import type { Viewer } from "./viewer.js";

const LOOPBACK = "127.0.0.1";

/** Any port, since a tunnel may have another. A page that rebinds its own name to loopback still sends that name. */
const OUR_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

export interface LoopbackOptions extends Pick<Viewer, "author" | "archive"> {
  port: number;
  explain: Explain;
}

/** Resolves to the URL that opens it. The token is in no cookie, which every other port of this machine would get. */
export async function serveOnLoopback(routes: Routes, { port, explain, ...user }: LoopbackOptions): Promise<string> {
  const [urlToken, csrfToken] = [randomBytes(24).toString("hex"), randomBytes(24).toString("hex")];
  // Each call to the cluster has the user's own credentials, so the API server refuses what they may not do.
  const viewer: Viewer = { ...user, urlToken, csrfToken, may: () => Promise.resolve(true), isLoggedIn: () => true };
  const guard: Guard = ({ request, url }) => {
    if (!OUR_HOST.test(request.headers.host ?? "")) throw new Refusal(403, `Use the address ${LOOPBACK} or localhost.`);
    if (!isSameSecret(url.searchParams.get("token") ?? "", urlToken)) {
      throw new Refusal(401, "Open the URL that `cronward dashboard` printed. Its token changes at each start.");
    }
    return Promise.resolve(viewer);
  };
  const server = createDashboard(routes, guard, explain);
  await once(server.listen(port, LOOPBACK), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(`Cannot listen on port ${port} (${code}). Choose another with --port, or leave it out.`);
  });
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${urlToken}`;
}

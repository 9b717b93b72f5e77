// What the installation's dashboard needs around it: its provider, and an ingress. Their ports are fixed, so one test file at a time can have them.
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { pipeline } from "node:stream";
import type { Page } from "playwright-core";
import { DASHBOARD_URL, issuerAt, OIDC_SECRET } from "../harness/dashboard.js";
import { api, paths, until } from "./api.js";
import { certificateFor } from "./certificate.js";
import { startOpenIdProvider } from "./openid-provider.js";
import { Visitor } from "./visitor.js";

export const SERVER_PODS = "app.kubernetes.io/name=cronward-server";
/** As in ingress-nginx. */
const HEADER_BUFFER = 4096;

export type Site = Awaited<ReturnType<typeof openSite>>;

export async function openSite() {
  const { data } = await api.get(paths.secrets("cronward", OIDC_SECRET));
  const [key, cert] = [atob(data.key), atob(data.cert)];
  const issuer = issuerAt(process.env.TEST_HOST);
  const provider = await startOpenIdProvider({ issuer, dashboardUrl: DASHBOARD_URL, key, cert });
  const ingress = await startIngress();
  return {
    accounts: provider.accounts,
    replicas: ingress.replicas,
    origins: [DASHBOARD_URL, issuer],
    newVisitor: () => new Visitor(DASHBOARD_URL, [cert, ingress.cert]),
    close: () => [provider, ingress].forEach(({ close }) => close()),
  };
}

/** Its header `x-replica` sends a request to the replica with that index. Otherwise they take turns. */
async function startIngress() {
  const replicas = await readyReplicas();
  const { hostname, port } = new URL(DASHBOARD_URL);
  const certificate = certificateFor(hostname);
  let turn = 0;
  const server = createServer(certificate, (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const host = replicas[headers["x-replica"] ?? turn++ % replicas.length];
    const upstream = request({ host, port: 8081, method, path, headers, maxHeaderSize: HEADER_BUFFER }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      // A break at either end is passed on to the other.
      pipeline(answer, response, () => {});
    });
    upstream.on("error", ({ message }) => response.headersSent || response.writeHead(502).end(message));
    incoming.pipe(upstream);
  });
  // A starved process would close a connection as idle while the next request already lies in it.
  server.keepAliveTimeout = 0;
  await once(server.listen(Number(port), hostname), "listening");
  return { replicas, cert: certificate.cert, close: () => void server.close().closeAllConnections() };
}

/** Their addresses, once no rollout is under way. */
function readyReplicas(): Promise<string[]> {
  return until("the server's replicas", async () => {
    const { spec } = await api.get("/apis/apps/v1/namespaces/cronward/deployments/cronward-server");
    const pods = await api.list(paths.pods("cronward"), { labelSelector: SERVER_PODS });
    const isReady = ({ metadata, status }) => !metadata.deletionTimestamp && status.containerStatuses?.[0].ready;
    return pods.length === spec.replicas && pods.every(isReady) && pods.map(({ status }) => status.podIP);
  });
}

/** Opens a page of the dashboard, and logs in at the provider on the way. */
export async function logIn(page: Page, account: string, address = "/") {
  await page.goto(new URL(address, DASHBOARD_URL).href);
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Continue" }).click();
  await page.waitForURL(`${DASHBOARD_URL}/**`);
}

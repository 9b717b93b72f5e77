// What leaves the cluster, through a real proxy. Loopback is never proxied, so the servers need the test host's address.
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { openChannel } from "../../notify/channel.js";
import { loginOf } from "../../notify/smtp-login.js";
import { ROOT } from "../harness/paths.js";
import { certificateFor } from "../support/certificate.js";
import { folderWith, run } from "../support/cli.js";
import { startProvider } from "../support/providers.js";
import { PROXY_PASSWORD, startTinyproxy } from "../support/proxies.js";
import { startReceiver } from "../support/receiver.js";
import { secretWith } from "../support/secret.js";
import { reportOf } from "../unit/notify/report.js";

const host = process.env.TEST_HOST;
const certificate = certificateFor(host);
let proxy;

beforeEach(async () => {
  proxy = await startTinyproxy();
  for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) vi.stubEnv(name, proxy.url);
  for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
});
afterEach(() => {
  proxy.close();
  vi.unstubAllEnvs();
});

async function serve(options = {}) {
  const receiver = await startReceiver({ host, ...options });
  onTestFinished(receiver.close);
  return receiver;
}

async function httpJob(url: string) {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: join(await folderWith({ ca: certificate.cert }), "ca") };
  const payload = JSON.stringify({ url, body: { größe: 1 }, expectedStatus: [200, 401, 407] });
  return run([process.execPath, join(ROOT, "dist/run-job.cjs"), "http", "--payload", payload], { env });
}

const toChannel = async (url: string) =>
  openChannel("ops", { type: "slack", secret: await secretWith({ url }) }).send(reportOf());

test.for([
  [{}, "POST http://"],
  [{ certificate }, "CONNECT "],
])("the http job obeys the variables: %#", async ([options, request]) => {
  const { url, posts } = await serve(options);
  expect(await httpJob(url)).toMatchObject({ code: 0 });
  expect(proxy.log()).toContain(request + new URL(url).host);
  expect(posts).toMatchObject([{ body: '{"größe":1}' }]);
  expect(posts[0].headers["proxy-authorization"]).toBeUndefined();
});

test("a channel obeys them, and NO_PROXY", async () => {
  const { url, posts } = await serve();
  await toChannel(`${url}/first`);
  vi.stubEnv("NO_PROXY", `.svc,${host}/16`);
  await toChannel(`${url}/second`);
  expect(posts.map(({ headers }) => /tinyproxy/.test(headers.via))).toEqual([true, false]);
});

test.for(["microsoft", "google"])("a token from %s comes through it", async (name) => {
  const provider = await startProvider(host);
  onTestFinished(provider.close);
  const SMTP_SECRET_DIR = await folderWith(provider.secrets[name]);
  const login = loginOf({ SMTP_SECRET_DIR, SMTP_OAUTH2_PROVIDER: name, SMTP_OAUTH2_TOKEN_URL: provider.tokenUrl });
  expect(provider.validTokens).toContain((await login.credentials()).accessToken);
  expect(proxy.log()).toContain(`POST ${provider.tokenUrl}`);
});

test("a proxy's refusal is not taken for the server's answer, and its password is not shown", async () => {
  const { url, posts } = await serve({ certificate });
  vi.stubEnv("HTTPS_PROXY", proxy.url.replace(PROXY_PASSWORD, `not-${PROXY_PASSWORD}`));
  const [job, delivery] = [await httpJob(url), await toChannel(url)];
  expect(job).toMatchObject({ code: 1, stderr: expect.stringMatching(/the proxy answered HTTP 40[17]/) });
  expect(delivery).toMatchObject({ refused: [], error: expect.stringMatching(/the proxy answered HTTP 40[17]/) });
  expect(job.stderr + delivery.error).not.toContain(PROXY_PASSWORD);
  expect(posts).toEqual([]);
});

// The server with a real provider, for what a browser need not show. The cluster is a stand-in.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ArchiveError } from "../../../../core/archive/writing.js";
import { ApiError } from "../../../../kube/api-error.js";
import { GuardedArchive } from "../../../../server/archive/guarded.js";
import { explainingTo } from "../../../../server/dashboard/explain.js";
import { guardOf } from "../../../../server/dashboard/guard.js";
import { SharedDashboard } from "../../../../server/dashboard/shared.js";
import { CLIENT } from "../../../harness/dashboard.js";
import { certificateFor } from "../../../support/certificate.js";
import { folderWith } from "../../../support/cli.js";
import { startOpenIdProvider } from "../../../support/openid-provider.js";
import { freePort } from "../../../support/ports.js";
import { Visitor } from "../../../support/visitor.js";
import { ClusterWithSecret, OIDC, recordingLog } from "../login/fixture.js";

const trusted = certificateFor("127.0.0.1");
const ANN = "ann@example.com";

// Node reads NODE_EXTRA_CA_CERTS only as it starts.
vi.mock("../../../../net/request.js", async (original) => {
  const net = await original();
  return { ...net, request: (url, options) => net.request(url, { ...options, ca: trusted.cert }) };
});

async function start({ hasProvider = true, method = undefined } = {}) {
  const [port, issuer] = [await freePort(), `https://127.0.0.1:${await freePort()}`];
  const url = `http://127.0.0.1:${port}`;
  const secretFolder = await folderWith({ clientSecret: `${CLIENT.secret}\n` });
  const [client, { log, lines }] = [new ClusterWithSecret(), recordingLog()];
  const settings = { url, actions: true, oidc: { ...OIDC, issuer }, namespace: "cronward", secretFolder };
  const dashboard = new SharedDashboard(settings, { client, watchNamespaces: [], log });
  void dashboard.run();
  await once(dashboard.server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => dashboard.close());
  async function startProvider(certificate = trusted) {
    const provider = await startOpenIdProvider({ issuer, dashboardUrl: url, method, ...certificate });
    onTestFinished(provider.close);
    return provider;
  }
  const provider = hasProvider && (await startProvider());
  const newVisitor = () => new Visitor(url, [trusted.cert]);
  return { url, dashboard, client, lines, secretFolder, provider, startProvider, newVisitor, visitor: newVisitor() };
}

/** A page with the cause and a way on. */
const failure = (code: number, words: string) => ({
  code,
  body: expect.stringMatching(new RegExp(`${words}[^]*<a href="/login\\?next=.*">Log in again`)),
});

test.for(["client_secret_basic", "client_secret_post"])("a login by %s leads back to the page", async (method) => {
  const { url, visitor, provider, client, lines } = await start({ method });
  provider.accounts.set(ANN, { claims: { groups: ["shop", "system:masters"] } });
  expect(await visitor.logIn(ANN, "/?job=shop/backup")).toMatchObject({ code: 200, url: `${url}/?job=shop/backup` });
  expect([...visitor.cookies.keys()]).toEqual(["cronward-session"]);
  expect(await visitor.json("/api/session")).toMatchObject({ user: `oidc:${ANN}` });
  await visitor.ask("/api/day");
  expect(client.reviews).toMatchObject([{ user: `oidc:${ANN}`, groups: ["team:shop", "system:authenticated"] }]);
  expect(lines).toMatchObject([{ msg: "Logged in", user: `oidc:${ANN}` }]);
});

test("only the page starts a login, and the rest says why it refuses", async () => {
  const { url, visitor } = await start({ hasProvider: false });
  expect(await visitor.ask("/?view=day")).toMatchObject({ code: 303, location: `${url}/login?next=%2F%3Fview%3Dday` });
  for (const path of ["/api/updates", "/api/session", "/api/day", "/favicon.ico"]) {
    expect(await visitor.ask(path), path).toMatchObject({ code: 401, body: "You are not logged in.\n" });
  }
  for (const path of ["/", "/login", "/sign-out"]) expect((await visitor.ask(path, { method: "POST" })).code).toBe(401);
  for (const path of ["/icon.svg", "/signed-out", "/healthz"]) expect((await visitor.ask(path)).code).toBe(200);
});

test("tabs log in side by side, and attempts that are given up do not pile up", async () => {
  const { url, visitor } = await start();
  for (let tab = 0; tab < 40; tab++) await visitor.ask("/login");
  expect(visitor.cookies.size).toBe(30);
  const callbacks = [await visitor.authorize(ANN, "/?tab=1"), await visitor.authorize(ANN, "/?tab=2")];
  expect(await visitor.follow(callbacks[1])).toMatchObject({ code: 200, url: `${url}/?tab=2` });
  expect(await visitor.follow(callbacks[0])).toMatchObject({ code: 200, url: `${url}/?tab=1` });
});

test("a code is of no use in another's attempt, or with another issuer", async () => {
  const { visitor, newVisitor } = await start();
  const stolen = new URL(await newVisitor().authorize(ANN)).searchParams.get("code");
  for (const [name, value, words] of [
    ["code", stolen, "does not accept"],
    ["iss", "https://other.example.com", "answer is not valid: unexpected .*iss"],
  ]) {
    const callback = new URL(await visitor.authorize("eve@example.com"));
    callback.searchParams.set(name, value);
    expect(await visitor.follow(callback.href)).toMatchObject(failure(400, words));
  }
  expect(visitor.cookies.size).toBe(0);
});

test("an ID token with another nonce is refused", async () => {
  const { visitor } = await start();
  const { location } = await visitor.ask("/login");
  expect(await visitor.logIn(ANN, location.replace("nonce=", "nonce=x"))).toMatchObject(failure(400, "nonce"));
});

test("a provider's refusal and a refused claim are shown as text", async () => {
  const { provider, newVisitor } = await start();
  provider.accounts.set("left", { error: "<b>Not staff</b>" });
  provider.accounts.set("<i>", { claims: { email_verified: false } });
  expect(await newVisitor().logIn("left")).toMatchObject(failure(403, "access_denied: &lt;b&gt;Not staff"));
  expect(await newVisitor().logIn("<i>")).toMatchObject(failure(403, "does not say that &lt;i&gt; is verified"));
});

test("a provider that is down or not trusted is told of, and tried again", async () => {
  const { visitor, startProvider, lines } = await start({ hasProvider: false });
  const unreachable = failure(503, "provider at 127.0.0.1:\\d+ cannot be reached");
  expect(await visitor.follow("/")).toMatchObject(unreachable);
  const impostor = await startProvider(certificateFor("127.0.0.1"));
  expect(await visitor.follow("/")).toMatchObject(unreachable);
  expect(lines.map(({ error }) => error)).toEqual(
    [/ECONNREFUSED/, /self.signed/].map((cause) => expect.stringMatching(cause)),
  );
  impostor.close();

  const provider = await startProvider();
  const [first, second] = [await visitor.authorize(ANN), await visitor.authorize(ANN)];
  expect((await visitor.follow(first)).code).toBe(200);
  provider.close();
  expect(await visitor.follow(second)).toMatchObject(unreachable);
});

test("the client's secret is read at each login, and reaches no page and no log", async () => {
  const { visitor, secretFolder, lines } = await start();
  await writeFile(join(secretFolder, "clientSecret"), "outdated");
  const refused = await visitor.logIn(ANN);
  expect(refused).toMatchObject(failure(503, "refused this dashboard \\(invalid_client\\)"));
  expect(JSON.stringify([refused, lines])).not.toContain("outdated");
  await writeFile(join(secretFolder, "clientSecret"), CLIENT.secret);
  expect((await visitor.logIn(ANN)).code).toBe(200);
});

test("a cookie that does not come back ends on a page, and in no loop", async () => {
  const { visitor } = await start();
  const { location } = await visitor.ask(await visitor.authorize(ANN));
  visitor.cookies.clear();
  expect(await visitor.ask(location)).toMatchObject(failure(400, "cookie did not come back"));
});

test("the largest cookie and the longest next fit in 4 KB of headers", async () => {
  const { visitor, provider } = await start();
  provider.accounts.set(ANN, { claims: { groups: Array.from({ length: 80 }, () => randomUUID()) } });
  const next = `/?${"&".repeat(510)}`;
  const [toLogin, toProvider] = [await visitor.ask(next), await visitor.ask(`/login?next=${encodeURIComponent(next)}`)];
  const callback = await visitor.ask(await visitor.authorize(ANN, next));
  expect(callback.location).toContain(next.slice(1));
  const bytesOf = ({ rawHeaders }) => `HTTP/1.1 303 See Other\r\n${rawHeaders.join(": ")}\r\n\r\n`.length;
  const toLimit = 2800 - visitor.cookies.get("cronward-session").length;
  const withHttps = 2 * "__Host-; Secure".length;
  expect(Math.max(bytesOf(toLogin), bytesOf(toProvider), bytesOf(callback) + toLimit + withHttps)).toBeLessThan(4096);
});

test("one person has 16 live pages, and gets a place back with each that closes", async () => {
  const { visitor, newVisitor } = await start();
  const bob = newVisitor();
  await Promise.all([visitor.logIn(ANN), bob.logIn("bob@example.com")]);
  const streams = await Promise.all(Array.from({ length: 16 }, () => visitor.listen()));
  await expect(visitor.listen()).rejects.toThrow("429: One caller may have 16 live pages at once.");
  expect((await visitor.ask("/api/day")).code).toBe(200);
  expect((await bob.listen()).updates).not.toEqual([]);
  streams[0].close();
  await vi.waitFor(() => visitor.listen(), { timeout: 30_000 });
});

test("closing ends the streams, and lets another answer finish", async () => {
  const { visitor, dashboard, client } = await start();
  await visitor.logIn(ANN);
  const stream = await visitor.listen();
  const reviewed = new Promise((asked) => (client.create = () => new Promise(asked)));
  const answer = visitor.ask("/api/job?namespace=shop&name=backup");
  const answerReview = await reviewed;
  const closed = dashboard.close();
  await expect.poll(() => stream.hasEnded, { timeout: 30_000 }).toBe(true);
  answerReview({ status: { allowed: false } });
  expect((await answer).code).toBe(403);
  await closed;
});

test("a viewer reads the archive in the namespace as it is now, month after month, and learns of no host", async () => {
  const [client, { log, lines }] = [new ClusterWithSecret(), recordingLog()];
  client.create = async (_, { spec }) => ({ status: { allowed: spec.resourceAttributes.namespace === "shop" } });
  const reader = { verdicts: vi.fn(async () => ({ items: [] })) };
  const viewer = await guardOf({
    login: { routes: {}, sessionOf: async () => ({ username: "ann", groups: [] }) },
    rights: { of: vi.fn() },
    traffic: { admit: vi.fn() },
    archive: new GuardedArchive({ client, reader, watchNamespaces: [], log }),
  })({ request: { method: "GET" }, url: new URL("http://dashboard/api/job") });
  const read = (namespace = "shop") => viewer.archive.verdicts({ namespace });

  for (let month = 0; month < 12; month++) await read();
  expect(reader.verdicts.mock.calls).toEqual(Array(12).fill([{ namespace: "shop", namespaceUids: ["shop-uid"] }]));
  await expect(read("billing")).rejects.toMatchObject({ code: 403 });
  const atOnce = await Promise.allSettled(Array.from({ length: 5 }, () => read()));
  expect(atOnce.map(({ reason }) => reason?.code)).toEqual([...Array(4), 429]);
  reader.verdicts.mockRejectedValue(new ArchiveError("db.internal is down"));
  await expect(read()).rejects.toThrow(/^The database cannot be read\. The log of cronward-server says why\.$/);
  expect(lines).toMatchObject([{ user: "ann", error: "db.internal is down" }]);
});

test("an error's cause is logged once, and a viewer is told only its kind", () => {
  const { log, lines } = recordingLog();
  const [explain, error] = [explainingTo(log), new ApiError(403, 'cannot list in the namespace "billing"')];
  expect([explain(error), explain(error), explain(new Error("10.0.0.1 is silent"))].join()).not.toMatch(
    /billing|10\.0/,
  );
  expect(explain(error)).toContain("HTTP 403");
  expect(lines).toMatchObject([{ error: error.message }, { error: "10.0.0.1 is silent" }]);
});

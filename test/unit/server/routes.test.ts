// What a real API server or database will not do on demand. The rights are tested on a cluster.
import { once } from "node:events";
import { connect } from "node:net";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { QueryTimeout } from "../../../archive/reader.js";
import { ROUTES, SERVER } from "../../../core/archive/reading.js";
import { ArchiveError } from "../../../core/archive/writing.js";
import { ApiError } from "../../../kube/api-error.js";
import { GuardedArchive } from "../../../server/archive/guarded.js";
import { serve } from "../../../server/archive/http.js";
import { routesOf } from "../../../server/archive/routes.js";

const OUTAGE = new ArchiveError('password authentication failed for user "keeper" at db.internal');

/** The token `secret:NAMESPACE:NAME` is that account's. It has every right in its namespace, and one of `admin` in all. */
async function start({ watchNamespaces = [], audiences = [SERVER.audience] } = {}) {
  const client = {
    create: async (_path, { spec: { token, user, resourceAttributes } }) => ({
      status: token
        ? { authenticated: true, audiences, user: { username: token.replace("secret", "system:serviceaccount") } }
        : { allowed: ["admin", resourceAttributes.namespace].includes(user.split(":")[2]) },
    }),
    find: async (path) => (path.endsWith("/gone") ? undefined : { metadata: { uid: "present" } }),
    pages: vi.fn(async function* (path, { labelSelector }) {
      if (labelSelector === "(") throw new ApiError(400, "unable to parse requirement");
      yield { items: labelSelector === "none" ? [] : [{ metadata: { namespace: path.split("/")[5], name: "a" } }] };
    }),
  };
  const reader = { verdicts: vi.fn(async () => ({ items: ["row"] })), log: vi.fn(), check: vi.fn() };
  const lines: string[] = [];
  const log = pino({ level: "trace" }, { write: (line) => lines.push(line) });
  const server = serve(routesOf(client, new GuardedArchive({ client, reader, watchNamespaces, log })), log);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const get = (path: string, account?: string, signal?: AbortSignal) =>
    fetch(`http://127.0.0.1:${server.address().port}${path}`, {
      headers: account ? { [SERVER.tokenHeader]: `secret:${account}` } : {},
      signal,
    });
  async function verdicts(query: string, account?: string) {
    const response = await get(`${ROUTES.verdicts}?${query}`, account);
    return { code: response.status, ...(await response.json()) };
  }
  return { server, client, reader, lines, get, verdicts };
}

test("a token is refused if its review leaves the audience out", async () => {
  const { reader, verdicts } = await start({ audiences: [] });
  expect(await verdicts("", "admin:a")).toEqual({ code: 401, message: expect.stringContaining("audience cronward") });
  expect(await verdicts("")).toEqual({ code: 401, message: expect.stringContaining(SERVER.tokenHeader) });
  expect(reader.verdicts).not.toHaveBeenCalled();
});

test("only a cluster-wide right reaches beyond the present namespace", async () => {
  const { reader, verdicts, get } = await start();
  await verdicts("namespace=shop", "shop:a");
  await verdicts("namespace=shop", "admin:a");
  expect(await verdicts("namespace=gone", "gone:a")).toEqual({ code: 200, items: [] });
  expect(reader.verdicts.mock.calls).toEqual([
    [{ namespace: "shop", namespaceUids: ["present"] }],
    [{ namespace: "shop" }],
  ]);
  expect((await get(`${ROUTES.log}?namespace=gone&name=a`, "gone:a")).status).toBe(404);
  expect(reader.log).not.toHaveBeenCalled();
});

test("with watchNamespaces, the right in each of them reads them all, and only as they are now", async () => {
  const { reader, verdicts } = await start({ watchNamespaces: ["shop"] });
  expect((await verdicts("", "other:a")).code).toBe(403);
  await verdicts("", "shop:a");
  expect(reader.verdicts.mock.calls).toEqual([[{ namespaceUids: ["present"] }]]);
});

test("a selector is resolved after the right is checked, and within watchNamespaces", async () => {
  const { client, reader, verdicts } = await start({ watchNamespaces: ["shop", "billing"] });
  expect((await verdicts("labelSelector=team", "shop:a")).code).toBe(403);
  expect((await verdicts("namespace=other&labelSelector=team", "other:a")).code).toBe(403);
  expect((await verdicts("namespace=other&labelSelector=team", "admin:a")).code).toBe(400);
  expect(client.pages).not.toHaveBeenCalled();

  expect(await verdicts("labelSelector=(", "admin:a")).toEqual({
    code: 400,
    message: "labelSelector: unable to parse requirement",
  });
  expect(await verdicts("labelSelector=none", "admin:a")).toEqual({ code: 200, items: [] });
  await verdicts("labelSelector=team", "admin:a");
  const jobs = ["shop", "billing"].map((namespace) => ({ namespace, name: "a" }));
  expect(reader.verdicts.mock.calls).toEqual([[{ jobs }]]);
});

test("a log is sent as its bytes, which nothing may keep or guess at", async () => {
  const { reader, get } = await start();
  const content = Buffer.from("<html>\0\xff", "latin1");
  reader.log.mockResolvedValue({ content });
  const response = await get(`${ROUTES.log}?namespace=shop&name=a`, "shop:a");
  expect(Buffer.from(await response.arrayBuffer())).toEqual(content);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  });
});

test("the database's errors reach the log and no caller, and a token reaches neither", async () => {
  const { reader, lines, verdicts, get } = await start();
  reader.verdicts.mockRejectedValueOnce(OUTAGE).mockRejectedValueOnce(new QueryTimeout(10_000));
  reader.check.mockRejectedValue(OUTAGE);
  const health = async () => (await get(ROUTES.health)).json();
  const answers = [
    await verdicts("", "admin:a"),
    await verdicts("", "admin:a"),
    ...(await Promise.all([health(), health()])),
  ];

  expect(answers).toMatchObject([{ code: 503 }, { code: 504 }, { isReachable: false }, { isReachable: false }]);
  expect(JSON.stringify(answers)).not.toMatch(/keeper|db\.internal|secret/);
  const logged = lines.map((line) => JSON.parse(line).error);
  expect(logged).toEqual([OUTAGE.message, expect.stringContaining("10 s"), OUTAGE.message]);
  expect(lines.join()).not.toContain("secret");
  expect((await get("/healthz")).status).toBe(200);
  expect(reader.check).toHaveBeenCalledOnce();
});

test("a tenant gets one share however many accounts it has, and hanging up frees none", async () => {
  const { reader, verdicts, get } = await start();
  let finish;
  const slow = new Promise((resolve) => (finish = () => resolve({ items: [] })));
  reader.verdicts.mockReturnValue(slow);
  const hangUp = new AbortController();
  const fill = (namespace: string, signal?: AbortSignal) =>
    Promise.allSettled(
      [..."abcd"].map((name) => get(`${ROUTES.verdicts}?namespace=${namespace}`, `${namespace}:${name}`, signal)),
    );

  const abandoned = fill("shop", hangUp.signal);
  await expect.poll(() => reader.verdicts.mock.calls.length).toBe(4);
  hangUp.abort();
  await abandoned;
  expect(await verdicts("namespace=shop", "shop:e")).toEqual({
    code: 429,
    message: expect.stringContaining("may have 4"),
  });

  const others = ["one", "two", "three"].map((namespace) => fill(namespace));
  await expect.poll(() => reader.verdicts.mock.calls.length).toBe(16);
  expect(await verdicts("", "admin:a")).toEqual({ code: 429, message: expect.stringContaining("16 queries") });

  finish();
  await Promise.all(others);
  expect((await verdicts("namespace=shop", "shop:e")).code).toBe(200);
});

test("a connection that breaks with requests in line gives all of their places back", async () => {
  const { server, reader, verdicts } = await start();
  let finish;
  reader.verdicts.mockReturnValue(new Promise((resolve) => (finish = () => resolve({ items: [] }))));
  const accepted = once(server, "connection");
  const socket = connect(server.address().port, "127.0.0.1");
  socket.write(`GET ${ROUTES.verdicts} HTTP/1.1\r\nhost: a\r\n${SERVER.tokenHeader}: secret:admin:a\r\n\r\n`.repeat(4));
  const [serverSide] = await accepted;
  await expect.poll(() => reader.verdicts.mock.calls.length).toBe(4);
  socket.destroy();
  await once(serverSide, "close");
  finish();

  reader.verdicts.mockReturnValue(new Promise((resolve) => (finish = () => resolve({ items: [] }))));
  const answers = Promise.all([..."abcd"].map((name) => verdicts("", `admin:${name}`)));
  await expect.poll(() => reader.verdicts.mock.calls.length).toBe(8);
  finish();
  await answers;
});

test("without an archive the pod is healthy, and each route answers what the CLI takes for no archive", async () => {
  const server = serve(routesOf({}, undefined), pino());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const get = (path: string) => fetch(`http://127.0.0.1:${server.address().port}${path}`);
  expect((await get("/healthz")).status).toBe(200);
  for (const response of await Promise.all(Object.values(ROUTES).map(get))) {
    expect([response.status, (await response.json()).message]).toEqual([
      404,
      expect.stringMatching(/^There is no archive/),
    ]);
  }
});

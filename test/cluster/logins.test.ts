// Each kubeconfig goes through kubectl and through cronward, and the API server's audit log says who asked.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, readFile, stat, writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { api, apiServer, auditedSince, kubectl, paths, until } from "../support/api.js";
import { certificateFor } from "../support/certificate.js";
import { CLI, cronward, folderWith, run } from "../support/cli.js";
import { startDashboard } from "../support/dashboard.js";
import { startSocksProxy, startTinyproxy } from "../support/proxies.js";
import { startReceiver } from "../support/receiver.js";
import { closeTenant, openTenant } from "../support/tenant.js";

/** The audit policy records each request for a job in it. It need not exist. */
const AUDITED = "who-is-asking";
const V1 = "client.authentication.k8s.io/v1";
const unique = () => randomBytes(6).toString("hex");

const tenant = await openTenant();
const account = (name: string) => `system:serviceaccount:${tenant.namespace}:${name}`;
const tokens: Record<string, string> = {};
const pair = { cert: "", key: "" };

beforeAll(async () => {
  const accounts = `/api/v1/namespaces/${tenant.namespace}/serviceaccounts`;
  for (const name of ["ann", "bob"]) {
    await api.create(accounts, { metadata: { name } });
    tokens[name] = (await api.create(`${accounts}/${name}/token`, { spec: {} })).status.token;
  }
  const binding = ["--clusterrole=cluster-admin", `--serviceaccount=${tenant.namespace}:ann`];
  await kubectl("create", "clusterrolebinding", tenant.namespace, ...binding);

  const newKey = "req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /O=team/CN=cat";
  const [key, request] = execFileSync("openssl", newKey.split(" "), { encoding: "utf8", stdio: "pipe" }).split(
    /(?=-----BEGIN CERTIFICATE)/,
  );
  const requests = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
  const spec = { request: btoa(request), signerName: "kubernetes.io/kube-apiserver-client", usages: ["client auth"] };
  await api.create(requests, { metadata: { name: tenant.namespace }, spec });
  await kubectl("certificate", "approve", tenant.namespace);
  const signed = await until("the certificate", async () => {
    return (await api.get(`${requests}/${tenant.namespace}`)).status.certificate;
  });
  Object.assign(pair, { key, cert: atob(signed) });
});
afterAll(() => Promise.all([closeTenant(tenant), kubectl("delete", "clusterrolebinding", tenant.namespace)]));

const configOf = ({ user = {}, cluster = {} }) => ({
  apiVersion: "v1",
  kind: "Config",
  clusters: [
    { name: "c", cluster: { server: apiServer.url, "certificate-authority-data": btoa(apiServer.ca), ...cluster } },
  ],
  users: [{ name: "u", user }],
  contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
  "current-context": "x",
});

/** In a folder of its own, beside these files. What is under bin/ can be run. */
async function kubeconfigWith({ files = {}, ...entries }) {
  const folder = await folderWith({ config: stringify(configOf(entries), { aliasDuplicateObjects: false }), ...files });
  for (const file of Object.keys(files).filter((name) => name.startsWith("bin/")))
    await chmod(join(folder, file), 0o755);
  await chmod(join(folder, "config"), 0o600);
  return join(folder, "config");
}

const credential = (status: object, apiVersion = V1) => JSON.stringify({ apiVersion, kind: "ExecCredential", status });
const printing = (status: object) => ({
  apiVersion: V1,
  interactiveMode: "Never",
  command: "printenv",
  args: ["ANSWER"],
  env: [{ name: "ANSWER", value: credential(status) }],
});
const script = (body: string) => ({
  user: { exec: { apiVersion: V1, interactiveMode: "IfAvailable", command: "./bin/login", provideClusterInfo: true } },
  files: { "bin/login": `#!/bin/sh\ncd "$(dirname "$0")/.."\n${body}\n` },
});

const CLIENTS = {
  kubectl: (name, flags) => ["kubectl", ...flags, "get", "--raw", paths.scheduledJobs(AUDITED, name)],
  cronward: (name, flags) => ["node24", CLI, ...flags, "-n", AUDITED, "history", name],
};

/** Who the API server took a client for. */
async function identityOf(client: keyof typeof CLIENTS, KUBECONFIG: string, { flags = [], env = {} } = {}) {
  const [name, since] = [unique(), Date.now()];
  const { stderr } = await run(CLIENTS[client](name, flags), { env: { ...process.env, KUBECONFIG, ...env } });
  // No warning and no stack: only that there is no such job, or that the user may not know.
  expect(stderr).toMatch(/^[^\n]*(no job|not found|forbidden)[^\n]*\n$/);
  const { user, impersonatedUser } = await until(`the audit of ${client}`, () =>
    auditedSince(since).find(({ objectRef }) => objectRef.name === name),
  );
  return { user, impersonatedUser };
}

async function expectSameIdentity(file: string, expected: object, options = {}) {
  const identity = await identityOf("kubectl", file, options);
  expect(await identityOf("cronward", file, options)).toEqual(identity);
  expect(identity).toMatchObject(expected);
}

const is = (name: string) => ({ user: { username: account(name) } });
const CAT = { user: { username: "cat", groups: expect.arrayContaining(["team"]) } };
const acting = (impersonatedUser: object) => ({ ...is("ann"), impersonatedUser });

describe("kubectl and cronward are the same user with", () => {
  const certificateData = () => ({ "client-certificate-data": btoa(pair.cert), "client-key-data": btoa(pair.key) });
  test.for([
    ["a token", () => ({ user: { token: tokens.ann } }), is("ann")],
    ["a token file", () => ({ user: { tokenFile: "in/token" }, files: { "in/token": `${tokens.bob}\n` } }), is("bob")],
    [
      "a token and a token file",
      () => ({ user: { token: tokens.ann, tokenFile: "token" }, files: { token: tokens.bob } }),
      is("bob"),
    ],
    ["a certificate", () => ({ user: certificateData() }), CAT],
    [
      "files for the certificate and the authority",
      () => ({
        user: { "client-certificate": "cert", "client-key": "key" },
        cluster: { "certificate-authority-data": undefined, "certificate-authority": "ca" },
        files: { ...pair, ca: apiServer.ca },
      }),
      CAT,
    ],
    [
      "an unchecked server",
      () => ({
        user: { token: tokens.bob },
        cluster: { "certificate-authority-data": undefined, "insecure-skip-tls-verify": true },
      }),
      is("bob"),
    ],
    ["a plugin's token", () => ({ user: { exec: printing({ token: tokens.bob }) } }), is("bob")],
    [
      "a plugin's certificate",
      () => ({ user: { exec: printing({ clientCertificateData: pair.cert, clientKeyData: pair.key }) } }),
      CAT,
    ],
    ["a token and a plugin", () => ({ user: { token: tokens.ann, exec: printing({ token: tokens.bob }) } }), is("ann")],
    [
      "an OIDC token",
      () => {
        const config = { "id-token": tokens.bob, "client-id": "cli", "idp-issuer-url": "https://127.0.0.1:1" };
        return { user: { "auth-provider": { name: "oidc", config } } };
      },
      is("bob"),
    ],
    [
      "impersonation",
      () => ({
        user: {
          token: tokens.ann,
          as: "zoë",
          "as-uid": "7",
          "as-groups": ["ops", "a, b"],
          "as-user-extra": { "example.com/why": ["audit", "fun"] },
        },
      }),
      acting({
        username: "zoë",
        uid: "7",
        groups: expect.arrayContaining(["ops", "a, b"]),
        extra: { "example.com/why": ["audit", "fun"] },
      }),
    ],
    [
      "--as over the kubeconfig's",
      () => ({ user: { token: tokens.ann, as: "zoë", "as-groups": ["ops"] }, flags: ["--as", "dan"] }),
      acting({ username: "dan", groups: expect.arrayContaining(["ops"]) }),
    ],
    [
      "--as-group and --as-uid",
      () => ({
        user: { token: tokens.ann, "as-groups": ["ops"] },
        flags: ["--as=dan", "--as-group=a", "--as-group", "b", "--as-uid=8"],
      }),
      acting({ username: "dan", uid: "8", groups: expect.arrayContaining(["a", "b"]) }),
    ],
  ])("%s", async ([, make, expected]) => {
    const { flags, ...entries } = make();
    await expectSameIdentity(await kubeconfigWith(entries), expected, { flags });
  });

  test("several files, of which the first to define a name wins", async () => {
    const users = [{ name: "u", user: { tokenFile: "token" } }];
    const first = join(await folderWith({ config: stringify({ users }), token: tokens.bob }), "config");
    const files = [`${first}.missing`, first, await kubeconfigWith({ user: { token: tokens.ann } })];
    await expectSameIdentity(files.join(delimiter), is("bob"));
  });

  test("a plugin beside the kubeconfig, which each tells the same", async () => {
    const note = `echo "$KUBERNETES_EXEC_INFO" >>told; echo '${credential({ token: tokens.bob })}'`;
    const cluster = { extensions: [{ name: "client.authentication.k8s.io/exec", extension: { audience: "us" } }] };
    const file = await kubeconfigWith({ ...script(note), cluster });
    await expectSameIdentity(file, is("bob"));
    const told = (await readFile(join(file, "../told"), "utf8")).split("\n").filter(Boolean);
    expect(told.map((line) => JSON.parse(line))).toEqual(Array(2).fill(JSON.parse(told[0])));
    expect(told[0]).toContain("audience");
  });

  test("kubectl proxy", async ({ onTestFinished }) => {
    const ofBob = await kubeconfigWith({ user: { token: tokens.bob } });
    const proxy = spawn("kubectl", ["proxy", "--port=0", `--kubeconfig=${ofBob}`]);
    onTestFinished(() => void proxy.kill());
    const [line] = await once(createInterface({ input: proxy.stdout }), "line");
    const cluster = { server: `http://${line.split(" ").at(-1)}`, "certificate-authority-data": undefined };
    await expectSameIdentity(await kubeconfigWith({ cluster, user: { token: tokens.ann } }), is("bob"));
  });

  test.for(["in the header", "in the form", "nowhere"])(
    "an expired OIDC token, which each renews for the other, with the client's secret %s",
    async (place, { onTestFinished }) => {
      const certificate = certificateFor("127.0.0.1");
      let renewals = 0;
      const issuer = await startReceiver({
        certificate,
        answer: (path, { headers, body }) => {
          if (path !== "/token") return { json: { token_endpoint: `${issuer.url}/token` } };
          const form = new URLSearchParams(body);
          const isClient = {
            "in the header": headers.authorization === `Basic ${btoa("cli:a%3Ab")}`,
            "in the form": form.get("client_id") === "cli" && form.get("client_secret") === "a:b",
            nowhere: form.get("client_id") === "cli",
          }[place];
          if (!isClient || form.get("refresh_token") !== `once-${renewals}`) return 400;
          const json = { access_token: "unused", id_token: tokens.bob, refresh_token: `once-${++renewals}` };
          return { json, headers: { "content-type": "application/json" } };
        },
      });
      onTestFinished(issuer.close);
      const expired = `e30.${Buffer.from('{"exp":1}').toString("base64url")}.e30`;
      const config = {
        ...(place !== "nowhere" && { "client-secret": "a:b" }),
        "id-token": expired,
        "refresh-token": "once-0",
        "client-id": "cli",
        "idp-issuer-url": issuer.url,
        "idp-certificate-authority-data": btoa(certificate.cert),
      };
      const file = await kubeconfigWith({ user: { "auth-provider": { name: "oidc", config } } });
      const asWritten = place === "nowhere" ? JSON.parse : parse;
      if (place === "nowhere") await writeFile(file, JSON.stringify(parse(await readFile(file, "utf8"))));
      const before = await readFile(file, "utf8");

      const together = await Promise.all([identityOf("cronward", file), identityOf("cronward", file)]);
      expect(together).toMatchObject([is("bob"), is("bob")]);
      const after = (await readFile(file, "utf8")).replace(tokens.bob, expired);
      expect([asWritten(after), (await stat(file)).mode & 0o777]).toEqual([
        parse(before.replace("once-0", "once-1")),
        0o600,
      ]);
      await writeFile(file, after);
      await expectSameIdentity(file, is("bob"));
      expect(renewals).toBe(2);
    },
  );

  describe("a proxy", () => {
    const host = process.env.TEST_HOST;
    test.for([
      ["in HTTPS_PROXY", startTinyproxy, (url) => ({ env: { HTTPS_PROXY: url } }), 2],
      ["that NO_PROXY rules out", startTinyproxy, (url) => ({ env: { https_proxy: url, NO_PROXY: `${host}/24` } }), 0],
      ["in proxy-url", startTinyproxy, (url) => ({ cluster: { "proxy-url": url }, env: { NO_PROXY: "*" } }), 2],
      ["that speaks SOCKS", startSocksProxy, (url) => ({ cluster: { "proxy-url": url } }), 2],
    ])("%s", async ([, start, settingsFor, uses], { onTestFinished }) => {
      // Neither sends loopback through HTTPS_PROXY, so the server needs another address.
      const { hostname, port } = new URL(apiServer.url);
      const relay = createServer((client) => {
        const upstream = connect(Number(port || 443), hostname);
        for (const socket of [client, upstream]) socket.on("error", () => socket.destroy());
        client.pipe(upstream).pipe(client);
      });
      await once(relay.listen(0, host), "listening");
      const [proxy, address] = [await start(), `${host}:${relay.address().port}`];
      onTestFinished(() => void [proxy.close(), relay.close()]);

      const { env, cluster } = settingsFor(proxy.url);
      const server = { server: `https://${address}`, "tls-server-name": "kubernetes", ...cluster };
      const file = await kubeconfigWith({ user: { token: tokens.ann }, cluster: server });
      await expectSameIdentity(file, is("ann"), { env });
      expect(proxy.log().split(address).length - 1, proxy.log()).toBe(uses);
    });
  });
});

describe("cronward", () => {
  const list = (file: string) => ["-n", tenant.namespace, "--kubeconfig", file, "list"];

  test("shows a plugin's prompt while the plugin waits", async () => {
    const wait = `echo "Enter the code ABC" >&2; until [ -e entered ]; do sleep 0.2; done`;
    const file = await kubeconfigWith(script(`${wait}; echo '${credential({ token: tokens.ann })}'`));
    const child = spawn(process.execPath, [CLI, ...list(file)]);
    expect(await once(createInterface({ input: child.stderr }), "line")).toEqual(["Enter the code ABC"]);
    await writeFile(join(file, "../entered"), "");
    expect(await once(child, "exit")).toEqual([0, null]);
  });

  test("asks its plugin again after a 401, and only once", async () => {
    const answers = `echo >>runs; if [ $(wc -l <runs) = 2 ]; then echo "$GOOD"; else echo "$STALE"; fi`;
    const file = await kubeconfigWith(script(answers));
    const env = { ...process.env, GOOD: credential({ token: tokens.ann }), STALE: credential({ token: "revoked" }) };
    expect(await cronward(list(file), { env })).toMatchObject({ code: 0 });
    expect(await cronward(list(file), { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Log in again"),
    });
    expect(await readFile(join(file, "../runs"), "utf8")).toHaveLength(4);
  });

  test("dashboard takes up a fresh login", async ({ onTestFinished }) => {
    const file = await kubeconfigWith({ user: { token: "revoked" } });
    const dashboard = await startDashboard("-n", tenant.namespace, "--kubeconfig", file);
    onTestFinished(dashboard.stop);
    const url = new URL(dashboard.url);
    url.pathname = "/api/updates";
    const state = async () => {
      for await (const chunk of (await fetch(url)).body) return Buffer.from(chunk).toString();
    };
    await until("the refusal", async () => (await state()).includes("Log in again"));
    await writeFile(file, stringify(configOf({ user: { token: tokens.ann } })));
    expect(await until("the jobs", async () => /.*"isLoaded":true.*/.exec(await state())?.[0])).toContain('"changed"');
    await until("the refusal to go", async () => !(await state()).includes("Log in again"));
  });
});

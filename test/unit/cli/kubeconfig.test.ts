// Reading a kubeconfig, and what is said when a login fails. cluster/logins.test.ts compares logins with kubectl's.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { kubeconfigAccess } from "../../../kube/login/access.js";
import { CLI, cronward, folderWith, run } from "../../support/cli.js";
import { startReceiver } from "../../support/receiver.js";

// Nothing listens there, and no login gets that far.
const configWith = (user: string) => `apiVersion: v1
clusters:
  - name: test
    cluster:
      server: https://127.0.0.1:1
users:
  - name: me
    user:
      ${user}
contexts:
  - name: 2027-01-01
    context: { cluster: test, user: me, namespace: shop }
current-context: 2027-01-01
`;
const fileWith = async (config: string) => join(await folderWith({ config }), "config");

test.for([
  ["as it is", (text) => text],
  ["with CRLF, a byte-order mark and blank lines", (text) => `\uFEFF\n${text}\n\n`.replaceAll("\n", "\r\n")],
  ["with nulls", (text) => text.replace("token:", "as-groups: null\n      exec:\n      token:")],
  ["with a further, empty document", (text) => `${text}---\n`],
  ["with a name like a number", (text) => text.replaceAll(/\bme\b/g, "e1")],
  ["with a token file that is gone", (text) => text.replace("token:", "tokenFile: gone\n      token:")],
  ["with a key twice", (text) => `current-context: other\n${text}`],
])("a kubeconfig is read %s", async ([, save]) => {
  const access = kubeconfigAccess({ kubeconfig: await fileWith(save(configWith("token: abc"))) });
  expect(access).toMatchObject({ context: "2027-01-01", namespace: "shop" });
  expect((await access.logIn()).headers).toMatchObject({ authorization: "Bearer abc" });
});

describe.concurrent("one line, without the credentials, tells of", () => {
  const plugin = (fields: string) => `exec: { apiVersion: client.authentication.k8s.io/v1, ${fields} }`;
  test.for([
    ["broken YAML", 'token: "hunter2', /Cannot read the kubeconfig .*not YAML/],
    ["an alias to nothing", "token: *gone", /Cannot read the kubeconfig .*alias/],
    ["a wrong type", "as-groups: hunter2", /users\[0\]\.user\["as-groups"\].*expected array/],
    ["a missing token file", "tokenFile: gone", /no such file.*gone/],
    ["a group without a user", "as-groups: [admins]", /name a user too/],
    ["a missing plugin", plugin("command: no-such-plugin, installHint: Ask Pat for it."), /not found\. Ask Pat for it/],
    ["a failing plugin", plugin("command: sh, args: [-c, echo hunter2; exit 3]"), /sh failed with exit code 3/],
    ["a plugin's nonsense", plugin("command: echo, args: [hunter2]"), /must print an ExecCredential/],
    ["a plugin without its terminal", plugin("command: echo, interactiveMode: Always"), /needs a terminal/],
    ["a provider that is gone", "auth-provider: { name: azure }", /Use a credential plugin/],
    [
      "an expired OIDC login",
      `auth-provider: { name: oidc, config: { id-token: hunter2.${btoa('{"exp":1}')}.hunter2 } }`,
      /has expired.*no refresh-token\. Log in again/,
    ],
    [
      "an issuer that is down",
      `auth-provider: { name: oidc, config: { refresh-token: hunter2, idp-issuer-url: "https://127.0.0.1:1" } }`,
      /has expired.*127\.0\.0\.1:1 cannot be reached/,
    ],
  ])("%s", async ([, user, message]) => {
    const { code, stderr } = await cronward(["list", "--kubeconfig", await fileWith(configWith(user))]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^cronward: (?!.*hunter2).*\n$/)]);
    expect(stderr).toMatch(message);
  });
});

describe("a server whose certificate an intermediate has signed", async () => {
  const cwd = await folderWith({});
  const issue = (name: string, issuer?: string) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.crt`;
    const signer = issuer ? ` -CA ${issuer}.crt -CAkey ${issuer}.key` : "";
    const command = `req -x509 ${key} -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1${signer}`;
    execFileSync("openssl", command.split(" "), { cwd, stdio: "pipe" });
    return { key: readFileSync(join(cwd, `${name}.key`)), cert: readFileSync(join(cwd, `${name}.crt`)) };
  };
  const [, intermediate, certificate] = [issue("root"), issue("intermediate", "root"), issue("server", "intermediate")];
  const chain = { ...certificate, cert: `${certificate.cert}${intermediate.cert}` };

  test.for([
    ["is trusted with that alone, from a piped kubeconfig", intermediate.cert.toString("base64"), {}, 0, ""],
    ["is not trusted without it, and the fix is named", "", {}, 1, "NODE_EXTRA_CA_CERTS"],
    ["is trusted after that fix", "", { NODE_EXTRA_CA_CERTS: join(cwd, "root.crt") }, 0, ""],
  ])("%s", async ([, authority, env, code, message], { onTestFinished }) => {
    const server = await startReceiver({ certificate: chain, answer: () => ({ json: { metadata: {}, items: [] } }) });
    onTestFinished(server.close);
    const cluster = `${server.url}\n      certificate-authority-data: "${authority}"`;
    const config = configWith("token: abc").replace("https://127.0.0.1:1", cluster);
    const result = await run(["bash", "-c", 'node "$0" list --kubeconfig <(echo "$1")', CLI, config], {
      env: { ...process.env, ...env },
    });
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(message) });
  });
});

test("completion gives up on a plugin that waits for its user", async () => {
  const user = 'exec: { command: sleep, args: ["600"] }';
  const words = ["logs", "--kubeconfig", await fileWith(configWith(user)), ""];
  expect(await cronward(["__complete", "--", ...words])).toEqual({ code: 0, stdout: "", stderr: "" });
});

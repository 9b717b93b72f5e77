// `auth-provider: oidc`, the one provider that kubectl still has built in.
import { access, constants, readFile, realpath } from "node:fs/promises";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { askOAuthServer, requestToken, type OAuthAnswer } from "../../net/oauth.js";
import { causeOf } from "../../net/request.js";
import type { Login } from "../connection.js";
import { pemOf, readDocument, readKubeconfig, type User } from "./kubeconfig.js";
import { bearer } from "./token-file.js";

type Config = Record<string, string | undefined>;

/** Allows for the server's clock being a little ahead. */
const EARLY_MS = 10_000;

export async function oidcLogin(user: User, config: Config): Promise<Login> {
  const token =
    validTokenIn(config) ??
    (await renew(user).catch((cause: unknown) => {
      const why = `cannot be renewed: ${causeOf(cause)}`;
      throw new Error(`The OIDC login of "${user.name}" has expired, and ${why}. Log in again.`, { cause });
    }));
  return { headers: bearer(token), expiresAt: expiryOf(token) };
}

function validTokenIn({ "id-token": token = "" }: Config): string | undefined {
  return Date.now() < expiryOf(token) ? token : undefined;
}

/** What cannot be read counts as expired. */
function expiryOf(token: string): number {
  try {
    const { exp } = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()) as { exp: number };
    return exp * 1000 - EARLY_MS;
  } catch {
    return 0;
  }
}

/** A refresh token may work only once. So we spend it only where the next can be stored, and one command at a time. */
async function renew(user: User): Promise<string> {
  const retries = { retries: 60, minTimeout: 100, maxTimeout: 1000 };
  const file = await realpath(user.file);
  await access(dirname(file), constants.W_OK);
  const release = await lock(file, { lockfilePath: `${file}.cronward.lock`, retries });
  try {
    const entry = readKubeconfig(user.file).users.find(({ name }) => name === user.name);
    const config = entry?.user?.["auth-provider"]?.config ?? {};
    return validTokenIn(config) ?? (await refresh(user, config));
  } finally {
    await release();
  }
}

async function refresh(user: User, config: Config): Promise<string> {
  const { "idp-issuer-url": issuer = "", "client-id": id = "", "client-secret": secret } = config;
  const refreshToken = config["refresh-token"];
  if (!refreshToken) throw new Error("it has no refresh-token");
  const ca = pemOf(user, config["idp-certificate-authority-data"], config["idp-certificate-authority"]);
  const discovery = new URL(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
  const url = new URL((await askOAuthServer(discovery, { ca })).token_endpoint ?? "");

  // Issuers differ on where they want the client's secret, so like kubectl we try the header and then the form.
  const form = { grant_type: "refresh_token", refresh_token: refreshToken };
  const inForm = (): Promise<OAuthAnswer> =>
    requestToken(url, { ...form, client_id: id, ...(secret && { client_secret: secret }) }, { ca });
  const { id_token, refresh_token } = await (secret
    ? requestToken(url, form, { ca, auth: [id, secret].map(encodeURIComponent).join(":") }).catch(inForm)
    : inForm());
  if (!id_token) throw new Error("the issuer gave no id_token");
  await store(user, { "id-token": id_token, "refresh-token": refresh_token || refreshToken });
  return id_token;
}

/** In the kubeconfig, where kubectl finds them too. */
async function store({ file, name }: User, tokens: Config): Promise<void> {
  const document = readDocument(file);
  const { users } = document.toJS() as { users: { name?: string }[] };
  const path = ["users", users.findIndex((user) => user.name === name), "user", "auth-provider", "config"];
  for (const [key, token] of Object.entries(tokens)) document.setIn([...path, key], token);
  const isJson = (await readFile(file, "utf8")).trimStart().startsWith("{");
  const text = isJson ? JSON.stringify(document, null, 2) : document.toString({ lineWidth: 0, indentSeq: false });
  await writeFileAtomic(file, text);
}

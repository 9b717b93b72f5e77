// `auth-provider: oidc`, the one provider that kubectl still has built in.
import { access, constants, realpath } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { askOAuthServer, requestToken } from "../../net/oauth.js";
import { causeOf } from "../../net/request.js";
import type { Login } from "../connection.js";
import { pemOf, readDocument, type User } from "./kubeconfig.js";
import { bearer } from "./token-file.js";

type Config = Record<string, string | undefined>;

/** Allows for the server's clock being a little ahead. */
const EARLY_MS = 10_000;

export async function oidcLogin(user: User, config: Config): Promise<Login> {
  const stored = config["id-token"] ?? "";
  const token =
    Date.now() < expiryOf(stored)
      ? stored
      : await refresh(user, config).catch((cause: unknown) => {
          const why = `cannot be renewed: ${causeOf(cause)}`;
          throw new Error(`The OIDC login of "${user.name}" has expired, and ${why}. Log in again.`, { cause });
        });
  return { headers: bearer(token), expiresAt: expiryOf(token) };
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

async function refresh(user: User, config: Config): Promise<string> {
  const { "idp-issuer-url": issuer = "", "client-id": id = "", "client-secret": secret } = config;
  const refreshToken = config["refresh-token"];
  if (!refreshToken) throw new Error("it has no refresh-token");
  // A refresh token may work only once, so we spend it only where its successor can be stored.
  await access(dirname(await realpath(user.file)), constants.W_OK);

  const ca = pemOf(user, config["idp-certificate-authority-data"], config["idp-certificate-authority"]);
  const discovery = new URL(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
  const { token_endpoint = "" } = await askOAuthServer(discovery, { ca });
  const client = secret ? { auth: [id, secret].map(encodeURIComponent).join(":") } : undefined;
  const form = { grant_type: "refresh_token", refresh_token: refreshToken, ...(!client && { client_id: id }) };
  const { id_token, refresh_token } = await requestToken(new URL(token_endpoint), form, { ca, ...client });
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
  await writeFileAtomic(file, document.toString({ lineWidth: 0, indentSeq: false }));
}

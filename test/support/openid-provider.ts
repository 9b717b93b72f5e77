// A real OpenID provider, over TLS. Its login page asks for a name and no password.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { createMemoryAdapter } from "oidc-provider/lib/adapters/memory_adapter.js";
import { LOGIN_PATHS } from "../../dashboard/views.js";
import { CLIENT } from "../harness/dashboard.js";

export interface Account {
  claims?: object;
  /** How long its ID token lasts. */
  seconds?: number;
  /** The provider answers with this error instead. */
  error?: string;
}

const FORM = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

/** A name that is not in `accounts` has itself as its verified email, and no groups. */
export async function startOpenIdProvider({ issuer, dashboardUrl, key, cert, method = "client_secret_basic" }) {
  const accounts = new Map<string, Account>();
  const signingKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        redirect_uris: [dashboardUrl + LOGIN_PATHS.callback],
        token_endpoint_auth_method: method,
        id_token_signed_response_alg: "ES256",
      },
    ],
    // As by default, but without its warning.
    adapter: createMemoryAdapter(),
    clientAuthMethods: [method],
    jwks: { keys: [signingKey] },
    cookies: { keys: ["not-a-real-key"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    conformIdTokenClaims: false,
    ttl: {
      ...Object.fromEntries(["AccessToken", "Grant", "Interaction", "Session"].map((name) => [name, 3600])),
      AuthorizationCode: 600,
      IdToken: ({ oidc }) => accounts.get(oidc.account.accountId)?.seconds ?? 3600,
    },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub, email_verified: true, ...accounts.get(sub)?.claims }),
    }),
    // Nobody is asked to consent.
    async loadExistingGrant({ oidc }) {
      const known = oidc.session.grantIdFor(CLIENT.id);
      if (known) return provider.Grant.find(known);
      const grant = new provider.Grant({ clientId: CLIENT.id, accountId: oidc.session.accountId });
      grant.addOIDCScope("openid email profile");
      await grant.save();
      return grant;
    },
  });

  const answerAsProvider = provider.callback();
  const server = createServer({ key, cert }, async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return answerAsProvider(request, response);
    if (request.method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end(FORM);
    const accountId = new URLSearchParams(await text(request)).get("account");
    const error = accounts.get(accountId)?.error;
    const result = error ? { error: "access_denied", error_description: error } : { login: { accountId } };
    await provider.interactionFinished(request, response, result);
  });
  const { hostname, port } = new URL(issuer);
  await once(server.listen(Number(port), hostname), "listening");
  return { issuer, accounts, close: () => void server.close().closeAllConnections() };
}

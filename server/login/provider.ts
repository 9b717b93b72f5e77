// The OpenID provider.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as openid from "openid-client";
import { MINUTE } from "../../core/time.js";
import { LOGIN_PATHS } from "../../dashboard/views.js";
import { request } from "../../net/request.js";
import type { DashboardSettings } from "../settings.js";
import { nonceOf, type Attempt } from "./attempt.js";

/** Short, so that a provider that is down is soon told of on our page, and not by the browser. */
const METADATA_MS = MINUTE;

/** No answer came. */
export class Unreachable extends Error {}

export class Provider {
  private metadata?: Promise<openid.ServerMetadata>;

  constructor(private readonly settings: Pick<DashboardSettings, "url" | "oidc" | "secretFolder">) {}

  /** Where to send the browser. */
  async urlFor(attempt: Attempt): Promise<string> {
    const { url, oidc } = this.settings;
    return openid.buildAuthorizationUrl(await this.configuration(), {
      redirect_uri: url + LOGIN_PATHS.callback,
      scope: [...new Set(["openid", ...oidc.scopes])].join(" "),
      state: attempt.state,
      nonce: nonceOf(attempt),
      code_challenge: await openid.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    }).href;
  }

  /** Trades the callback's code for the claims of an ID token. As in Kubernetes, no other claims count. */
  async claimsFor(attempt: Attempt, callbackQuery: string): Promise<openid.IDToken> {
    const callback = new URL(this.settings.url + LOGIN_PATHS.callback + callbackQuery);
    const checks = {
      expectedState: attempt.state,
      expectedNonce: nonceOf(attempt),
      pkceCodeVerifier: attempt.verifier,
    };
    const claims = (await openid.authorizationCodeGrant(await this.configuration(), callback, checks)).claims();
    if (!claims) throw new Error("The provider sent no ID token");
    return claims;
  }

  /** Made anew each time, since the client's secret may have been rotated. */
  private async configuration(): Promise<openid.Configuration> {
    const { oidc, secretFolder } = this.settings;
    const metadata = await (this.metadata ??= this.discover());
    const secret = (await readFile(join(secretFolder, "clientSecret"), "utf8")).trim();
    const configuration = new openid.Configuration(metadata, oidc.clientId, {}, authenticationFor(metadata, secret));
    configuration[openid.customFetch] = fetchThroughProxy;
    return configuration;
  }

  private async discover(): Promise<openid.ServerMetadata> {
    const { issuer, clientId } = this.settings.oidc;
    const options = { [openid.customFetch]: fetchThroughProxy };
    try {
      const found = await openid.discovery(new URL(issuer), clientId, undefined, undefined, options);
      setTimeout(() => (this.metadata = undefined), METADATA_MS).unref();
      return { ...found.serverMetadata() };
    } catch (error) {
      this.metadata = undefined;
      throw error;
    }
  }
}

/** Basic is the standard's default, also for a client's registration. */
function authenticationFor(metadata: openid.ServerMetadata, secret: string): openid.ClientAuth {
  const methods = metadata.token_endpoint_auth_methods_supported ?? [];
  if (methods.includes("client_secret_post") && !methods.includes("client_secret_basic")) {
    return openid.ClientSecretPost(secret);
  }
  // The library's also escapes `-`, `.` and `_`, which only a provider that decodes them would understand.
  return (_server, { client_id }, _body, headers) =>
    headers.set("authorization", `Basic ${btoa([client_id, secret].map(encodeURIComponent).join(":"))}`);
}

const fetchThroughProxy: openid.CustomFetch = async (address, { method, headers, body, signal }) => {
  const url = new URL(address);
  try {
    const form = body instanceof URLSearchParams ? body.toString() : undefined;
    const answer = await request(url, { method, headers, body: form, signal });
    const content = await buffer(answer);
    return new Response(content.length > 0 ? content : null, {
      status: answer.statusCode,
      headers: { "content-type": answer.headers["content-type"] ?? "" },
    });
  } catch (cause) {
    throw new Unreachable(`${url.host} cannot be reached`, { cause });
  }
};

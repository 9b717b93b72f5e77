// What we log in to a mail server with: a password, or an OAuth 2 token.
import { createPrivateKey, type KeyObject } from "node:crypto";
import XOAuth2 from "nodemailer/lib/xoauth2";
import { z } from "zod";
import { shortHash } from "../core/text.js";
import { SECOND } from "../core/time.js";
import { requestToken } from "../net/oauth.js";
import { secretIn, type Secret } from "./secret.js";

export type Credentials = { username: string; password?: string; accessToken?: string };

export interface SmtpLogin {
  /** `undefined` stands for no login. */
  credentials(): Promise<Credentials | undefined>;
  /** The server has turned them down. */
  forget?(): void;
}

export const OAUTH2_PROVIDERS = ["microsoft", "google"] as const;

/** The variables that choose a login, for the operator and for local mode. */
export const loginVariables = z.object({
  SMTP_SECRET_DIR: z.string().optional(),
  SMTP_OAUTH2_PROVIDER: z.string().trim().toLowerCase().pipe(z.enum(OAUTH2_PROVIDERS)).optional(),
  SMTP_OAUTH2_TOKEN_URL: z.url({ protocol: /^https?$/ }).optional(),
  SMTP_OAUTH2_SCOPE: z.string().optional(),
});

export function loginOf(variables: z.infer<typeof loginVariables>): SmtpLogin | undefined {
  const { SMTP_SECRET_DIR: folder, SMTP_OAUTH2_PROVIDER: provider } = variables;
  if (!folder) return undefined;
  const secret = secretIn(folder);
  if (!provider) return { credentials: () => passwordIn(secret) };
  const endpoint = { tokenUrl: variables.SMTP_OAUTH2_TOKEN_URL, scope: variables.SMTP_OAUTH2_SCOPE };
  return new TokenLogin(() => GRANTS[provider](secret, endpoint));
}

async function passwordIn(secret: Secret): Promise<Credentials | undefined> {
  const username = await secret("username", { mayBeEmpty: true });
  return username ? { username, password: await secret("password") } : undefined;
}

/** Where it is not the provider's usual one. */
interface Endpoint {
  tokenUrl?: string;
  scope?: string;
}

/** How to get a token for a mailbox. */
interface Grant {
  username: string;
  url: string;
  form: () => Record<string, string>;
  /** What the form is made from. It goes into the hash of the grant, so that a changed Secret gets a new token. */
  basis: unknown;
}

const GRANTS = { microsoft: clientCredentials, google: serviceAccount };

export async function clientCredentials(secret: Secret, { tokenUrl, scope }: Endpoint): Promise<Grant> {
  const username = await secret("username");
  const form = {
    grant_type: "client_credentials",
    client_id: await secret("clientId"),
    client_secret: await secret("clientSecret"),
    scope: scope ?? "https://outlook.office365.com/.default",
  };
  const url =
    tokenUrl ?? `https://login.microsoftonline.com/${encodeURIComponent(await secret("tenantId"))}/oauth2/v2.0/token`;
  return { username, url, form: () => form, basis: form };
}

const keyFileSchema = z.object({
  client_email: z.string(),
  private_key: z.string().transform((pem): KeyObject => createPrivateKey(pem)),
  token_uri: z.url(),
});

/** nodemailer can ask for this token too, but not through a proxy. So it only signs. */
async function serviceAccount(secret: Secret, { tokenUrl, scope }: Endpoint): Promise<Grant> {
  const [username, keyFile] = [await secret("username"), await secret("serviceAccountKey")];
  const { client_email, private_key, token_uri } = parseKeyFile(keyFile);
  const url = tokenUrl ?? token_uri;
  const form = (): Record<string, string> => {
    const iat = Math.floor(Date.now() / SECOND);
    const claims = { iss: client_email, sub: username, scope: scope ?? "https://mail.google.com/", aud: url };
    const assertion = new XOAuth2({ privateKey: private_key }).jwtSignRS256({ ...claims, iat, exp: iat + 300 });
    return { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion };
  };
  return { username, url, form, basis: keyFile };
}

function parseKeyFile(text: string): z.infer<typeof keyFileSchema> {
  try {
    return keyFileSchema.parse(JSON.parse(text));
  } catch {
    // The parser's own message quotes the text.
    throw new Error(
      "serviceAccountKey must be the JSON file that Google gives, with client_email, private_key and token_uri",
    );
  }
}

/** So that no token expires on its way to the server. */
const RENEW_EARLY_SECONDS = 60;

/** One request for a token. Mails that come while it is under way wait for the same answer. */
class KeptToken {
  readonly token: Promise<string>;
  expiresAt = Infinity;

  constructor(
    readonly id: string,
    { url, form }: Grant,
  ) {
    this.token = requestToken(new URL(url), form()).then(({ access_token, expires_in = 0 }) => {
      if (!access_token) throw new Error("the token endpoint gave no access_token");
      this.expiresAt = Date.now() + (expires_in - RENEW_EARLY_SECONDS) * SECOND;
      return access_token;
    });
    // Those who wait for it get the error, and the next mail asks again.
    this.token.catch(() => (this.expiresAt = 0));
  }
}

/** Keeps a token until it expires, is turned down, or its Secret changes. */
class TokenLogin implements SmtpLogin {
  #kept?: KeptToken;

  constructor(private readonly readGrant: () => Promise<Grant>) {}

  async credentials(): Promise<Credentials> {
    const grant = await this.readGrant();
    const id = shortHash(grant);
    if (this.#kept?.id !== id || Date.now() >= this.#kept.expiresAt) this.#kept = new KeptToken(id, grant);
    return { username: grant.username, accessToken: await this.#kept.token };
  }

  forget(): void {
    this.#kept = undefined;
  }
}

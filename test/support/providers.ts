// Microsoft's and Google's logins, as their guides describe them: a token endpoint, and a mail server that takes XOAUTH2.
import { generateKeyPairSync, randomUUID, verify } from "node:crypto";
import { startReceiver } from "./receiver.js";
import { startSmtpServer } from "./smtp.js";

export const MAILBOX = "alerts@example.com";
export const MICROSOFT = { username: MAILBOX, tenantId: "contoso", clientId: "app", clientSecret: "first~secret" };
const ROBOT = "robot@project.iam.example.com";

export async function startProvider(host = "127.0.0.1") {
  const keys = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const provider = { clientSecret: MICROSOFT.clientSecret, lifeSeconds: 3599, validTokens: new Set() };

  function isGranted({ grant_type, assertion, ...form }: Record<string, string>) {
    if (grant_type === "client_credentials") {
      const isKnown = form.client_id === MICROSOFT.clientId && form.client_secret === provider.clientSecret;
      return isKnown && form.scope === "https://outlook.office365.com/.default";
    }
    const [head, claims, signature] = assertion.split(".");
    const { iss, sub, scope, aud, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
    return (
      grant_type === "urn:ietf:params:oauth:grant-type:jwt-bearer" &&
      verify("sha256", Buffer.from(`${head}.${claims}`), keys.publicKey, Buffer.from(signature, "base64url")) &&
      [iss, sub, scope, aud].join() === [ROBOT, MAILBOX, "https://mail.google.com/", tokenUrl].join() &&
      exp * 1000 > Date.now()
    );
  }

  const endpoint = await startReceiver({
    host,
    answer: (_path, { body }) => {
      if (!isGranted(Object.fromEntries(new URLSearchParams(body)))) {
        return { status: 401, json: { error: "invalid_client", error_description: `AADSTS7000215: Bad: ${body}` } };
      }
      const access_token = randomUUID();
      provider.validTokens.add(access_token);
      return { json: { access_token, token_type: "Bearer", expires_in: provider.lifeSeconds } };
    },
  });
  const tokenUrl = `${endpoint.url}/token`;
  const smtp = await startSmtpServer(
    {
      disabledCommands: ["STARTTLS"],
      allowInsecureAuth: true,
      authMethods: ["XOAUTH2"],
      onAuth: ({ username, accessToken }, _session, done) =>
        username === MAILBOX && provider.validTokens.has(accessToken)
          ? done(null, { user: username })
          : done(null, { data: { status: "401", schemes: "bearer", scope: accessToken } }),
    },
    0,
    host,
  );
  const private_key = keys.privateKey.export({ type: "pkcs8", format: "pem" });
  const serviceAccountKey = JSON.stringify({ client_email: ROBOT, private_key, token_uri: tokenUrl }, null, 2);
  return Object.assign(provider, {
    smtp,
    tokenUrl,
    tokenRequests: endpoint.posts,
    secrets: { microsoft: MICROSOFT, google: { username: MAILBOX, serviceAccountKey } },
    close: () => Promise.all([endpoint.close(), smtp.close()]).then(() => {}),
  });
}

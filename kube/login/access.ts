// From a kubeconfig and kubectl's flags to a server and a login.
import { existsSync } from "node:fs";
import { parseProxy, proxyFor } from "../../net/proxy.js";
import type { Access, Login } from "../connection.js";
import { authorityOf, pathIn, pemOf, readContext, type Cluster, type Context, type User } from "./kubeconfig.js";
import { oidcLogin } from "./oidc.js";
import { pluginLogin, type Terminal } from "./plugin.js";
import { bearer, tokenFileLogin } from "./token-file.js";

export interface LoginFlags {
  kubeconfig?: string;
  context?: string;
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

export interface KubeconfigAccess extends Access {
  context: string;
  namespace: string;
}

export function kubeconfigAccess(flags: LoginFlags, terminal: Terminal = {}): KubeconfigAccess {
  const { name, namespace, cluster } = readContext(flags);
  const server = serverOf(cluster);
  const proxy = cluster["proxy-url"] ? parseProxy(cluster["proxy-url"], "proxy-url") : proxyFor(server);

  /** Reads the file again, since logging in with another tool rewrites it. */
  async function logIn(): Promise<Login> {
    const context = readContext({ ...flags, context: name });
    if (context.cluster.server !== cluster.server) {
      throw new Error(`The context "${name}" now names another server. Start the command again.`);
    }
    const impersonation = impersonationOf(context.user, flags);
    // Like kubectl, we send no credentials in plain text.
    if (server.protocol === "http:") return { headers: impersonation };
    const login = await credentialsOf(context, terminal);
    return {
      ...login,
      headers: { ...login.headers, ...impersonation },
      tls: { ...trustOf(context.cluster), ...login.tls },
    };
  }
  return { server, proxy, logIn, context: name, namespace };
}

function serverOf({ server = "", name, file }: Cluster): URL {
  if (/^https?:\/\//i.test(server) && URL.canParse(server)) return new URL(server);
  throw new Error(`In ${file}, give the cluster "${name}" a server that starts with https:// or http://.`);
}

function trustOf(cluster: Cluster): Login["tls"] {
  return {
    ca: authorityOf(cluster),
    rejectUnauthorized: !cluster["insecure-skip-tls-verify"],
    ...(cluster["tls-server-name"] && { servername: cluster["tls-server-name"] }),
  };
}

/** A plugin runs only for a user who has nothing else. */
async function credentialsOf(context: Context, terminal: Terminal): Promise<Login> {
  const { user } = context;
  const cert = pemOf(user, user["client-certificate-data"], user["client-certificate"]);
  const key = pemOf(user, user["client-key-data"], user["client-key"]);
  const authorization = await authorizationOf(user);
  if (user.exec && !authorization && !cert) return pluginLogin(context, user.exec, terminal);
  return { ...authorization, tls: { cert, key } };
}

async function authorizationOf(user: User): Promise<Login | undefined> {
  const { token, tokenFile = user["token-file"], username, password = "", "auth-provider": provider } = user;
  const file = tokenFile && pathIn(user, tokenFile);
  if (file && (!token || existsSync(file))) return tokenFileLogin(file);
  if (token) return { headers: bearer(token.trim()) };
  if (username)
    return { headers: { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` } };
  if (!provider) return undefined;
  if (provider.name === "oidc") return oidcLogin(user, provider.config);
  throw new Error(
    `kubectl no longer has the auth-provider "${provider.name}". Use a credential plugin, such as kubelogin or gke-gcloud-auth-plugin.`,
  );
}

/** Each flag replaces its own field of the kubeconfig. */
function impersonationOf(user: User, flags: LoginFlags): Login["headers"] {
  const { as = user.as, asUid = user["as-uid"], asGroup = user["as-groups"] ?? [] } = flags;
  const extras = Object.entries(user["as-user-extra"] ?? {});
  if (!as && (asUid || asGroup.length > 0 || extras.length > 0)) {
    throw new Error("To act as a group or a UID, name a user too, with --as.");
  }
  const headers: [string, string[]][] = [
    ["impersonate-user", as ? [as] : []],
    ["impersonate-uid", asUid ? [asUid] : []],
    ["impersonate-group", asGroup],
    ...extras.map(([key, values]): [string, string[]] => [`impersonate-extra-${encodeURIComponent(key)}`, values]),
  ];
  // Node sends each character of a header as one byte, and the API server reads UTF-8.
  const asBytes = (value: string): string => Buffer.from(value).toString("latin1");
  return Object.fromEntries(headers.map(([name, values]) => [name, values.map(asBytes)]));
}

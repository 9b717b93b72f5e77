import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import type { Access } from "../connection.js";
import { tokenFileLogin } from "./token-file.js";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** A pod's own API server. No proxy is used, so setting one for the outside cannot cut the pod off. */
export function inClusterAccess(env: NodeJS.ProcessEnv): Access {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) throw new Error("This is no pod: KUBERNETES_SERVICE_HOST and its port are not set.");
  return {
    server: new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    logIn: async () => ({
      ...(await tokenFileLogin(`${SERVICE_ACCOUNT}/token`)),
      tls: { ca: await readFile(`${SERVICE_ACCOUNT}/ca.crt`) },
    }),
  };
}

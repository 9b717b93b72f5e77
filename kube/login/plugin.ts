// Runs a credential plugin, as https://kubernetes.io/docs/reference/config-api/client-authentication.v1 specifies.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { sep } from "node:path";
import { text } from "node:stream/consumers";
import { isatty } from "node:tty";
import { z } from "zod";
import type { Login } from "../connection.js";
import { authorityOf, pathIn, type Cluster, type Context, type Plugin } from "./kubeconfig.js";
import { bearer } from "./token-file.js";

/** How a plugin shares the terminal with its caller. */
export interface Terminal {
  /** Runs the plugin while the caller writes nothing, so that its prompt stays readable. */
  handOver?: <T>(run: () => Promise<T>) => Promise<T>;
  /** Nobody is there to answer a prompt. The plugin gets no input, and is ended when this aborts. */
  unattended?: AbortSignal;
}

const answerSchema = z.object({
  status: z
    .object({
      token: z.string().nullish(),
      clientCertificateData: z.string().nullish(),
      clientKeyData: z.string().nullish(),
      expirationTimestamp: z.string().nullish(),
    })
    .refine((status) => status.token || (status.clientCertificateData && status.clientKeyData)),
});

export async function pluginLogin(context: Context, plugin: Plugin, terminal: Terminal): Promise<Login> {
  const run = (): Promise<string> => runPlugin(context, plugin, terminal.unattended);
  const { token, expirationTimestamp, ...pair } = parseAnswer(await (terminal.handOver?.(run) ?? run()), plugin);
  return {
    headers: token ? bearer(token) : {},
    tls: { cert: pair.clientCertificateData ?? undefined, key: pair.clientKeyData ?? undefined },
    expiresAt: expirationTimestamp ? Date.parse(expirationTimestamp) : undefined,
  };
}

/** Resolves to its standard output. Its standard error is ours, which is where it prompts. */
async function runPlugin({ cluster, user }: Context, plugin: Plugin, unattended?: AbortSignal): Promise<string> {
  const { apiVersion, command, args = [], env = [], interactiveMode, provideClusterInfo, installHint } = plugin;
  if (!command) throw new Error(`In ${user.file}, give the user "${user.name}" an exec.command.`);
  const interactive = interactiveMode !== "Never" && !unattended && isatty(0);
  if (interactiveMode === "Always" && !interactive) {
    throw new Error(`The credential plugin ${command} needs a terminal, since its interactiveMode is Always.`);
  }
  const spec = { interactive, cluster: provideClusterInfo ? clusterInfo(cluster) : undefined };
  const child = spawn(command.includes(sep) ? pathIn(user, command) : command, args, {
    env: {
      ...process.env,
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: "ExecCredential", apiVersion, spec }),
    },
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    signal: unattended,
  });
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]).catch((cause: unknown) => {
    const { code, message } = cause as NodeJS.ErrnoException;
    const what =
      code === "ENOENT" ? `was not found. ${installHint?.trim() || "Install it."}` : `cannot run: ${message}`;
    throw new Error(`The credential plugin ${command} ${what}`, { cause });
  });
  if (child.exitCode === 0) return output;
  throw new Error(`The credential plugin ${command} failed with ${child.signalCode ?? `exit code ${child.exitCode}`}.`);
}

function clusterInfo(cluster: Cluster): object {
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data": authorityOf(cluster)?.toString("base64"),
    "proxy-url": cluster["proxy-url"],
    config: cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension ?? null,
  };
}

/** A complaint never quotes the output, which may be a token. */
function parseAnswer(output: string, { command }: Plugin): z.infer<typeof answerSchema>["status"] {
  try {
    return answerSchema.parse(JSON.parse(output)).status;
  } catch {
    throw new Error(`The credential plugin ${command} must print an ExecCredential, with a token or a certificate.`);
  }
}

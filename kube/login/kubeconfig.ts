// Reads kubeconfigs as kubectl does. client-node's reader drops several of these fields.
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseAllDocuments, Document } from "yaml";
import { z } from "zod";

const text = z.string().optional();
/** Kubernetes reads `yes` as true. */
const flag = z.union([z.boolean(), z.stringbool()]).optional();
const texts = z.array(z.string()).optional();

const clusterSchema = z.object({
  server: text,
  "proxy-url": text,
  "tls-server-name": text,
  "insecure-skip-tls-verify": flag,
  "certificate-authority": text,
  "certificate-authority-data": text,
  extensions: z.array(z.object({ name: text, extension: z.unknown().optional() })).optional(),
});

const pluginSchema = z.object({
  apiVersion: text,
  command: text,
  args: texts,
  env: z.array(z.object({ name: z.string(), value: z.string().default("") })).optional(),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: text,
});

const userSchema = z.object({
  token: text,
  tokenFile: text,
  /** The spelling of client-node. */
  "token-file": text,
  username: text,
  password: text,
  "client-certificate": text,
  "client-certificate-data": text,
  "client-key": text,
  "client-key-data": text,
  exec: pluginSchema.optional(),
  "auth-provider": z.object({ name: text, config: z.record(z.string(), text).default({}) }).optional(),
  as: text,
  "as-uid": text,
  "as-groups": texts,
  "as-user-extra": z.record(z.string(), z.array(z.string())).optional(),
});

const contextSchema = z.object({ cluster: text, user: text, namespace: text });

const fileSchema = z.object({
  "current-context": text,
  clusters: z.array(z.object({ name: text, cluster: clusterSchema.optional() })).default([]),
  users: z.array(z.object({ name: text, user: userSchema.optional() })).default([]),
  contexts: z.array(z.object({ name: text, context: contextSchema.optional() })).default([]),
});

/** Where an entry stands. Its relative paths start at that file's folder. */
interface Origin {
  file: string;
  name?: string;
}

export type Cluster = z.infer<typeof clusterSchema> & Origin;
export type User = z.infer<typeof userSchema> & Origin;
export type Plugin = z.infer<typeof pluginSchema>;

export interface Context {
  name: string;
  namespace: string;
  cluster: Cluster;
  user: User;
}

/** What was read from each pipe, such as `<(vault …)`, which gives it only once. */
const piped = new Map<string, string>();

export function readContext({ kubeconfig, context: chosen }: { kubeconfig?: string; context?: string }): Context {
  const files = kubeconfig
    ? [kubeconfig]
    : (process.env.KUBECONFIG || join(homedir(), ".kube", "config")).split(delimiter);
  const configs = files.filter(existsSync).map((file) => ({ file, ...readKubeconfig(file) }));
  // Unlike kubectl, this never falls back to localhost:8080.
  if (configs.length === 0) {
    throw new Error(`There is no kubeconfig at ${files.join(" or ")}. Pass --kubeconfig, or set KUBECONFIG.`);
  }
  // The first file to define a name wins.
  const contexts = configs.flatMap(({ contexts }) => contexts);
  const clusters = configs.flatMap(({ file, clusters }) =>
    clusters.map((it) => ({ ...it.cluster, name: it.name, file })),
  );
  const users = configs.flatMap(({ file, users }) => users.map((it) => ({ ...it.user, name: it.name, file })));

  const name = chosen || (configs.map((config) => config["current-context"]).find(Boolean) ?? "");
  const context = contexts.find((entry) => entry.name === name)?.context;
  if (!context) {
    const known = contexts.map(({ name }) => name).join(", ") || "none";
    throw new Error(`The kubeconfig has no context "${name}". Choose one with --context: ${known}.`);
  }
  const cluster = clusters.find((entry) => entry.name === context.cluster);
  if (!cluster)
    throw new Error(`The kubeconfig lacks the cluster "${context.cluster ?? ""}" of the context "${name}".`);
  const user = users.find((entry) => entry.name === context.user) ?? { file: cluster.file };
  return { name, namespace: context.namespace || "default", cluster, user };
}

/** The first document, and the last of two equal keys, as Kubernetes reads it. */
export function readDocument(file: string): Document {
  const text = piped.get(file) ?? readFileSync(file, "utf8");
  if (!statSync(file).isFile()) piped.set(file, text);
  const [document = new Document()] = parseAllDocuments(text, { uniqueKeys: false, merge: true });
  // The parser's message quotes the file, which holds credentials.
  const [error] = document.errors;
  if (error) throw new Error(`it is not YAML (${error.code} in line ${error.linePos?.[0].line}).`);
  return document;
}

export function readKubeconfig(file: string): z.infer<typeof fileSchema> {
  try {
    // kubectl writes null for much that is unset.
    return fileSchema.parse(readDocument(file).toJS({ reviver: (_key, value) => value ?? undefined }) ?? {});
  } catch (cause) {
    const why =
      cause instanceof z.ZodError
        ? cause.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`).join("; ")
        : (cause as Error).message;
    throw new Error(`Cannot read the kubeconfig ${file}: ${why}`, { cause });
  }
}

export function pathIn({ file }: Origin, path: string): string {
  return resolve(dirname(file), path);
}

/** A certificate or a key, which an entry gives either in base64 or as a path. */
export function pemOf(origin: Origin, data: string | undefined, path: string | undefined): Buffer | undefined {
  if (data) return Buffer.from(data, "base64");
  return path ? readFileSync(pathIn(origin, path)) : undefined;
}

export function authorityOf(cluster: Cluster): Buffer | undefined {
  return pemOf(cluster, cluster["certificate-authority-data"], cluster["certificate-authority"]);
}

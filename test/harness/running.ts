// Reaching the cluster that is running.
import { delimiter, join, resolve } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { run, runAttached, type Command, type CommandOptions } from "./commands.js";
import { kind } from "./kind/provider.js";
import { AUDIT_LOG, CHART_VALUES, CLIENTS, KUBECONFIG, STATE } from "./paths.js";
import { BUSYBOX_IMAGE, type Addresses, type Component, type Image, type Provider } from "./provider.js";
import { sandbox } from "./sandbox/provider.js";
import { StateFile } from "./state.js";

export const PROVIDERS = { kind, sandbox };

export interface ClusterRecord {
  provider: keyof typeof PROVIDERS;
  /** Known once the node runs. */
  addresses?: Addresses;
  /** `up` ran to its end. */
  complete?: boolean;
}

export const clusterFile = new StateFile<ClusterRecord>("cluster");

export const REGISTRY = "localhost";
export const imageName = (program: "operator" | "runner") => `${REGISTRY}/cronward-${program}:${manifest.version}`;

export function current(): { provider: Provider; addresses: Addresses } {
  const record = clusterFile.read();
  if (!record?.addresses) throw new Error("No cluster is running. Start one with: npm run cluster -- up");
  return { provider: PROVIDERS[record.provider], addresses: record.addresses };
}

/** Runs a command against the cluster on our own terminal, and gives its exit code. */
export function exec(command: Command, options: CommandOptions = {}): Promise<number> {
  return runAttached(current().provider.enter(command), { ...options, env: environment(options.env) });
}

/** Runs a command against the cluster, and gives its standard output. It rejects if the command fails. */
export function capture(command: Command, options: CommandOptions = {}): Promise<string> {
  return run(current().provider.enter(command), { ...options, env: environment(options.env) });
}

/** Builds an image and puts it on the node. Its Dockerfile may start `FROM` the runner's image. */
export function buildImage(image: Image): Promise<void> {
  const absolute = { dockerfile: resolve(image.dockerfile), context: resolve(image.context) };
  return current().provider.buildImage({ ...image, ...absolute });
}

export const pause = (component: Component) => current().provider.signal(component, "STOP");
export const resume = (component: Component) => current().provider.signal(component, "CONT");

function environment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const { mailpitUrl, testHost } = current().addresses;
  // The cluster is local, and no proxy could reach it.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(https?|all)_proxy$/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    PATH: `${CLIENTS}${delimiter}${process.env.PATH}`,
    KUBECONFIG,
    KUBECACHEDIR: join(STATE, "kubectl-cache"),
    MAILPIT_URL: mailpitUrl,
    TEST_HOST: testHost,
    BUSYBOX_IMAGE,
    RUNNER_IMAGE: imageName("runner"),
    AUDIT_LOG,
    CHART_VALUES,
    ...extra,
  };
}

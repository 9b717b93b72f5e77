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
export const imageName = (program: "operator" | "runner", tag = manifest.version) =>
  `${REGISTRY}/cronward-${program}:${tag}`;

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

export type Signal = "STOP" | "CONT" | "KILL";

/** For a process of the node, which only the node's own numbering can name. */
export async function signalProcess(pid: string, signal: Signal): Promise<void> {
  // A stopped service has the pid 0, and to `kill` that means the whole process group.
  if (!(Number(pid) > 1)) throw new Error("That process is not running.");
  await current().provider.onNode(["sh", "-c", `kill -${signal} ${pid}`]);
}

export const pidOf = (component: Component) => current().provider.pidOf(component);
export const pause = async (component: Component) => signalProcess(await pidOf(component), "STOP");
export const resume = async (component: Component) => signalProcess(await pidOf(component), "CONT");

/** Takes a containerID from a pod's status. */
export async function pidOfContainer(containerId: string): Promise<string> {
  const tasks = await current().provider.onNode(["ctr", "--namespace=k8s.io", "tasks", "list"]);
  const task = tasks.split("\n").find((line) => line.startsWith(containerId.replace("containerd://", "")));
  return task?.split(/\s+/)[1] ?? "";
}

/** In megabytes: now, and at its highest. */
export async function residentMemory(pid: string): Promise<{ now: number; peak: number }> {
  const status = await current().provider.onNode(["cat", `/proc/${pid}/status`]);
  const read = (field: string) => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
  return { now: read("VmRSS"), peak: read("VmHWM") };
}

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

// cronward itself on the cluster: the real Dockerfiles and the real chart.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CHANNEL_PORT, CHANNELS, SIGNING_KEY, UNSET_CHANNEL } from "./channels.js";
import { report, run } from "./commands.js";
import { dashboardValues, newOidcKeys, OIDC_SECRET, type OidcKeys } from "./dashboard.js";
import { provideDatabase } from "./database.js";
import { CHART, CHART_VALUES, PLAIN_CHART_VALUES, ROOT, STATE } from "./paths.js";
import { buildImage, capture, current, imageName, REGISTRY } from "./running.js";
import { StateFile } from "./state.js";

const NAMESPACE = "cronward";

/** The chart's values that turn on the archive, once `provideArchive` has run. */
export const ARCHIVE = { clusterName: "test", archive: { existingSecret: "archive" } };

/** The chart's values that turn on every optional feature. */
const optionalFeatures = () => ({ observe: true, ...ARCHIVE, ...dashboard(), server: { replicas: 2 } });

const oidcKeysFile = new StateFile<OidcKeys>("oidc");

const kubectl = (...args: string[]) => capture(["kubectl", "--namespace", NAMESPACE, ...args]);

/** The first installation on a new cluster. */
export async function install(full: boolean): Promise<void> {
  const smtp = { ...current().addresses.smtp, tls: "none", from: "cronward <cronward@example.com>" };
  const channels = Object.fromEntries(
    Object.entries({ ...CHANNELS, ...UNSET_CHANNEL }).map(([name, channel]) => [
      name,
      { ...channel, existingSecret: name },
    ]),
  );
  await writeFile(PLAIN_CHART_VALUES, JSON.stringify({ image: { registry: REGISTRY }, smtp, channels }));
  await writeFile(CHART_VALUES, await valuesFor(full));
  await kubectl("create", "namespace", NAMESPACE);
  await kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted");
  for (const [name, { type }] of Object.entries(CHANNELS)) {
    const url = `http://${current().addresses.testHost}:${CHANNEL_PORT}/${name}${type === "heartbeat" ? "/{namespace}/{name}" : ""}`;
    await kubectl(
      "create",
      "secret",
      "generic",
      name,
      `--from-literal=url=${url}`,
      `--from-literal=signingKey=${SIGNING_KEY}`,
    );
  }
  const steps = [buildImages(), ...(full ? [provideArchive(), provideDashboard()] : [])];
  // If one fails, the other must not start a process after `down` has looked for them.
  await Promise.allSettled(steps);
  await Promise.all(steps);
  await upgradeChart();
  await waitForRollout();
}

/** Has PostgreSQL running, and the Secret that reaches it in place. */
export async function provideArchive(): Promise<void> {
  await applySecret(ARCHIVE.archive.existingSecret, await provideDatabase());
}

/** Has the Secret for its login in place, and gives the chart's values that turn on the dashboard. */
export async function provideDashboard(): Promise<object> {
  await applySecret(OIDC_SECRET, oidcKeys());
  return dashboard();
}

const dashboard = () => dashboardValues(current().addresses.testHost, oidcKeys());

/** Made once for each cluster, since a new authority would restart the pods. */
function oidcKeys(): OidcKeys {
  if (!oidcKeysFile.read()) oidcKeysFile.write(newOidcKeys(current().addresses.testHost));
  return oidcKeysFile.read()!;
}

async function applySecret(name: string, stringData: object): Promise<void> {
  const file = join(STATE, `${name}-secret.json`);
  await writeFile(file, JSON.stringify({ apiVersion: "v1", kind: "Secret", metadata: { name }, stringData }));
  await kubectl("apply", "--server-side", "--filename", file);
}

/** Brings a running cluster up to date with the working tree. */
export async function deploy(): Promise<void> {
  await buildImages();
  await upgradeChart();
  // The tag is the same, so nothing else tells Kubernetes that the image is new.
  await kubectl("rollout", "restart", "deployment");
  await waitForRollout();
}

/** Turns on every optional feature of a running cluster, unless they are on. */
export async function makeFull(): Promise<void> {
  await provideArchive();
  await provideDashboard();
  const values = await valuesFor(true);
  if (values === (await readFile(CHART_VALUES, "utf8"))) return;
  report("Turning on the optional features");
  await writeFile(CHART_VALUES, values);
  await upgradeChart();
  await waitForRollout();
}

/** The end of each operator pod's log, or else why it cannot be read. */
export function operatorLog(lines = 100): Promise<string> {
  const pods = "--selector=app.kubernetes.io/name=cronward";
  return kubectl("logs", pods, "--prefix", `--tail=${lines}`, "--request-timeout=10s").catch(String);
}

/** Restarts explain many failures at once, and the log of the last container does not show them. */
export const operatorPods = (): Promise<string> => kubectl("get", "pods", "--request-timeout=10s").catch(String);

async function valuesFor(full: boolean): Promise<string> {
  const plain = JSON.parse(await readFile(PLAIN_CHART_VALUES, "utf8")) as object;
  return JSON.stringify(full ? { ...plain, ...optionalFeatures() } : plain);
}

async function buildImages(): Promise<void> {
  report("Building the operator and runner images");
  await run(["npm", "run", "--silent", "--no-update-notifier", "build"], { cwd: ROOT });
  for (const program of ["operator", "runner"] as const) {
    await buildImage({ name: imageName(program), dockerfile: join(ROOT, program, "Dockerfile"), context: ROOT });
  }
}

async function upgradeChart(): Promise<void> {
  report("Installing the chart");
  const release = ["cronward", CHART, "--namespace", NAMESPACE, "--values", CHART_VALUES];
  // Forcing takes back what a test left changed, such as the number of replicas.
  await capture(["helm", "upgrade", "--install", ...release, "--server-side=true", "--force-conflicts"]);
}

async function waitForRollout(): Promise<void> {
  try {
    await kubectl("rollout", "status", "deployment", "--timeout=90s");
  } catch (cause) {
    const pods = await kubectl("get", "pods");
    throw new Error(`The release did not become ready.\n${pods}\n${await operatorLog()}`, { cause });
  }
}

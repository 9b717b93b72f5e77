// For tests that act on the installation itself, and so run one at a time.
import { CHART } from "../harness/paths.js";
import { api, kubectl, paths, succeed, until } from "./api.js";

export const operatorPods = () =>
  api.list(paths.pods("cronward"), { labelSelector: "app.kubernetes.io/name=cronward" });

export async function leader() {
  return (await api.find(paths.leases("cronward", "cronward")))?.spec.holderIdentity;
}

async function settled(replicas: number) {
  await until(`${replicas} operator pods and a leader`, async () => {
    const pods = (await operatorPods()).map((pod) => pod.metadata.name);
    return pods.length === replicas && (replicas === 0 || pods.includes(await leader()));
  });
}

export async function scaleOperator(replicas: number) {
  await kubectl("-n", "cronward", "scale", "deployment/cronward", `--replicas=${replicas}`);
  await settled(replicas);
}

/** Installs or upgrades the release with the harness's values and these on top. */
export async function upgradeChart(values = {}) {
  const flags = [
    "--install",
    "--namespace=cronward",
    "--server-side=true",
    "--force-conflicts",
    "--values",
    process.env.CHART_VALUES,
  ];
  await succeed(["helm", "upgrade", "cronward", CHART, ...flags, "--values=-"], { input: JSON.stringify(values) });
  await kubectl("-n", "cronward", "rollout", "status", "deployment/cronward", "--timeout=120s");
  await settled(values.replicas ?? 1);
}

// What `cronward doctor` says of the shared dashboard.
import type { V1Deployment, V1Secret } from "@kubernetes/client-node";
import { SERVER } from "../../core/archive/reading.js";
import { INSTALLATION } from "../../core/names.js";
import { hasCode } from "../../kube/api-error.js";
import { pathsOf } from "../../kube/resources.js";
import type { Cluster } from "./cluster.js";
import { ok, problem, warning, type Finding } from "./finding.js";
import type { Settings } from "./installation.js";

const KEY = "clientSecret";

/** Says nothing where there is no dashboard, or to one who cannot read the settings. */
export async function checkDashboard(cluster: Cluster, settings: Settings | undefined): Promise<Finding[]> {
  const url = settings?.data?.CRONWARD_DASHBOARD_URL;
  if (!url) return [];
  const { namespace = INSTALLATION } = settings.metadata;
  const server = await cluster.client.get<V1Deployment>(pathsOf("apps/v1", "deployments")(namespace, SERVER.name));
  const [ready, secret] = [server.status?.readyReplicas, loginSecretOf(server)];
  return [
    ready
      ? ok(`It is served for ${url}, ${ready} ready.`)
      : problem(`No replica is ready. See: kubectl -n ${namespace} describe deployment ${SERVER.name}`),
    secret
      ? await checkSecret(cluster, namespace, secret)
      : problem(`${SERVER.name} mounts no Secret for the login. Upgrade the chart, to restore its Deployment.`),
  ];
}

function loginSecretOf({ spec }: V1Deployment): string | undefined {
  const sources = spec?.template.spec?.volumes?.flatMap(({ projected }) => projected?.sources ?? []);
  return sources?.find(({ secret }) => secret?.items?.some(({ path }) => path === `oidc/${KEY}`))?.secret?.name;
}

/** The pod starts without it, so nothing else shows that it is missing until somebody logs in. */
async function checkSecret({ client }: Cluster, namespace: string, name: string): Promise<Finding> {
  try {
    const { data } = await client.get<V1Secret>(pathsOf("v1", "secrets")(namespace, name));
    return data?.[KEY]
      ? ok(`The Secret ${name} has the login's ${KEY}.`)
      : problem(`Nobody can log in: the Secret ${name} has no ${KEY}. Add that key, with the client's secret.`);
  } catch (error) {
    if (hasCode(error, 403)) return warning(`The login's Secret ${name} is not checked: you may not get it.`);
    if (!hasCode(error, 404)) throw error;
    const fix = `kubectl -n ${namespace} create secret generic ${name} --from-file=${KEY}=FILE`;
    return problem(`Nobody can log in: the Secret ${name} is missing. Make it with: ${fix}`);
  }
}

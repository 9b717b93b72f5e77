import { InputError } from "../../core/errors.js";
import { INSTALLATION } from "../../core/names.js";
import { hasCode, ignoring } from "../../kube/api-error.js";
import { PATHS, type KubeObject } from "../../kube/resources.js";
import type { InstallationOptions } from "../options.js";
import type { Cluster } from "./cluster.js";

/** The chart's ConfigMap, which holds the operator's settings and carries the cluster's toggle. */
export interface Settings extends KubeObject {
  data?: Record<string, string>;
}

export async function findSettings({ client }: Cluster, { operatorNamespace }: InstallationOptions): Promise<Settings> {
  const namespace = operatorNamespace ?? INSTALLATION;
  const usual = await client.find<Settings>(PATHS.configMaps(namespace, INSTALLATION));
  if (usual) return usual;
  const selectors = {
    labelSelector: `app.kubernetes.io/name=${INSTALLATION}`,
    fieldSelector: `metadata.name=${INSTALLATION}`,
  };
  const others = operatorNamespace
    ? []
    : await client.list<Settings>(PATHS.configMaps(), selectors).catch(ignoring(403));
  if (others?.[0] && others.length === 1) return others[0];
  throw new InputError(
    `cronward is not installed in the namespace ${namespace}. Install the chart, or pass --operator-namespace.`,
  );
}

/** A tenant may not read the chart's settings, and then the usual namespace is the best guess. */
export async function findOperatorNamespace(cluster: Cluster, options: InstallationOptions): Promise<string> {
  if (options.operatorNamespace) return options.operatorNamespace;
  try {
    return (await findSettings(cluster, {})).metadata.namespace ?? INSTALLATION;
  } catch (error) {
    if (error instanceof InputError || hasCode(error, 403)) return INSTALLATION;
    throw error;
  }
}

export function isWatched({ data }: Settings, namespace: string): boolean {
  return !data?.CRONWARD_WATCH_NAMESPACES || data.CRONWARD_WATCH_NAMESPACES.split(",").includes(namespace);
}

export function mayObserve({ data }: Settings): boolean {
  return data?.CRONWARD_OBSERVE === "true";
}

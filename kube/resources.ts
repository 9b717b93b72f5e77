export interface KubeObject {
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

export interface ObjectList<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[];
}

/** The path of an object or a subresource. Leave out the name for the collection, and the namespace for all. */
export type Paths = (namespace?: string, name?: string, subresource?: string) => string;

export function pathsOf(apiVersion: string, plural: string): Paths {
  const root = `${apiVersion.includes("/") ? "/apis" : "/api"}/${apiVersion}`;
  return (namespace, name, subresource) => {
    const parts = [...(namespace ? ["namespaces", namespace] : []), plural, name, subresource];
    return [root, ...parts.filter((part) => part !== undefined).map(encodeURIComponent)].join("/");
  };
}

export const PATHS = {
  configMaps: pathsOf("v1", "configmaps"),
  cronJobs: pathsOf("batch/v1", "cronjobs"),
  events: pathsOf("v1", "events"),
  jobs: pathsOf("batch/v1", "jobs"),
  leases: pathsOf("coordination.k8s.io/v1", "leases"),
  namespaces: pathsOf("v1", "namespaces"),
  pods: pathsOf("v1", "pods"),
  resourceQuotas: pathsOf("v1", "resourcequotas"),
  secrets: pathsOf("v1", "secrets"),
  serviceAccounts: pathsOf("v1", "serviceaccounts"),
};

export function keyOf({ namespace, name }: { namespace?: string; name: string }): string {
  // A template would make a tree of strings, which as the key of a Map keeps all its parts.
  return namespace ? [namespace, name].join("/") : name;
}

/** The versions of one kind of object are increasing integers. */
export function isNewer(version: string, than: string): boolean {
  return BigInt(version) > BigInt(than);
}

import type { Client } from "../kube/client.js";

/** Words an error for the person who looks at the page. */
export type Explain = (error: unknown) => string;

/** The cluster, as whoever serves the dashboard reaches it. */
export interface Source {
  client: Client;
  /** Names the cluster on the page. */
  context: string;
  /** Those whose jobs are watched. An empty list stands for all. */
  namespaces: string[];
  /** Is watched alone, if watching all is refused. */
  fallbackNamespace?: string;
  operatorNamespace: () => Promise<string>;
  /** What a pasted command needs to reach this cluster, beside the namespace. */
  flags: string[];
  /** The value of KUBECONFIG that it needs too, since the flag takes only one file. */
  kubeconfigs?: string;
  /** The page may run, rerun, stop, silence and pause. */
  hasActions: boolean;
  explain: Explain;
}

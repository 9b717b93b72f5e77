import { createHash } from "node:crypto";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CHART = join(ROOT, "charts/cronward");

/** Each checkout has its own cluster, so that one's `down` never ends another's tests. */
export const CLUSTER_NAME = `cronward-${createHash("sha256").update(ROOT).digest("hex").slice(0, 8)}`;

/** Downloaded tools, which outlive the cluster. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cronward");

/** Everything that belongs to the running cluster, its logs included. */
export const STATE = join(tmpdir(), CLUSTER_NAME);
export const KUBECONFIG = join(STATE, "kubeconfig");
export const CLIENTS = join(STATE, "bin");
export const CHART_VALUES = join(STATE, "values.json");
/** The same without the optional features, which an earlier release's chart would refuse. */
export const PLAIN_CHART_VALUES = join(STATE, "plain-values.json");
export const AUDIT_POLICY = join(STATE, "audit/policy.yaml");
export const AUDIT_LOG = join(STATE, "audit/audit.log");

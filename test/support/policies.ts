import { KUBERNETES_VERSION } from "../harness/tools.js";

/** Admission policies came with Kubernetes 1.30, and the oldest version that is tested is 1.29. */
export const hasPolicies = !KUBERNETES_VERSION.startsWith("1.29.");

/** How a status names the user ann. Only a policy can vouch for the name. */
export const ANN = hasPolicies ? "ann" : "ann (unverified)";

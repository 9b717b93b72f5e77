// Puts the user's name beside an action.
import { signed, type AnnotationChanges } from "../../core/authors.js";
import { hasCode } from "../../kube/api-error.js";
import { pathsOf, type KubeObject } from "../../kube/resources.js";
import { tell } from "../output.js";
import type { Cluster } from "./cluster.js";

/** The action's annotation, and the one that names its author. */
export type Sign = (object: KubeObject, key: string, value: string) => AnnotationChanges;

const API_VERSION = "authentication.k8s.io/v1";

export async function signerFor(cluster: Cluster): Promise<Sign> {
  const name = await userName(cluster);
  return ({ metadata }, key, value) => signed(name, metadata.uid, key, value);
}

/** A cluster that will not say is no reason to leave a job running. */
export async function userName({ client }: Cluster): Promise<string | undefined> {
  try {
    const { status } = await client.create<{ status: { userInfo: { username?: string } } }>(
      pathsOf(API_VERSION, "selfsubjectreviews")(),
      { apiVersion: API_VERSION, kind: "SelfSubjectReview" },
    );
    return status.userInfo.username;
  } catch (error) {
    if (!hasCode(error, 403, 404)) throw error;
    tell(`Your name is not recorded, since the cluster does not say who you are: ${error.message}`);
    return undefined;
  }
}

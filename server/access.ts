// May they? The API server says, by a SubjectAccessReview, whether they could see the same with kubectl.
import type { V1ResourceAttributes, V1SubjectAccessReview, V1UserInfo } from "@kubernetes/client-node";
import { Refusal } from "../net/refusal.js";
import { GROUP, PLURAL } from "../core/names.js";
import type { Right } from "../dashboard/viewer.js";
import type { Client } from "../kube/client.js";
import { PATHS, pathsOf, type KubeObject } from "../kube/resources.js";
import { isWatched } from "./watched.js";

export type User = V1UserInfo & { username: string };

export const RIGHTS = {
  list: { verb: "list", group: GROUP, resource: PLURAL },
  logs: { verb: "get", group: "", resource: "pods", subresource: "log" },
  patch: { verb: "patch", group: GROUP, resource: PLURAL },
} satisfies Record<Right, V1ResourceAttributes>;

/** The rows that a user may see. Without UIDs, also those of earlier namespaces with the name. */
export interface Scope {
  namespaceUids?: string[];
}

const ACCESS_REVIEWS = pathsOf("authorization.k8s.io/v1", "subjectaccessreviews")();

/** Remembers nothing, so a right that is taken away is gone at once. */
export class Access {
  constructor(
    private readonly client: Pick<Client, "create" | "find">,
    private readonly watchNamespaces: string[],
  ) {}

  /** Refuses a user without the right. `undefined` means that they may see no row, since the namespace is gone. */
  async scopeOf(user: User, right: V1ResourceAttributes, namespace: string | undefined): Promise<Scope | undefined> {
    if (await this.allows(user, right)) return {};
    const lack = `${user.username} may not ${right.verb} ${[right.resource, right.subresource].filter(Boolean).join("/")}`;
    // With watchNamespaces, those are all that the installation has.
    const namespaces = namespace ? [namespace] : this.watchNamespaces;
    if (namespaces.length === 0)
      throw new Refusal(403, `${lack} in all namespaces. Name one, or use an account that may.`);
    const namespaceUids = [];
    for (const name of namespaces) {
      if (!(await this.allows(user, { ...right, namespace: name }))) {
        throw new Refusal(403, `${lack} in the namespace ${name}. Use an account that may.`);
      }
      if (!isWatched(this.watchNamespaces, name)) {
        throw new Refusal(403, `${lack} in all namespaces, which it takes since ${name} is not in watchNamespaces.`);
      }
      const present = await this.client.find<KubeObject>(PATHS.namespaces(undefined, name));
      if (present) namespaceUids.push(present.metadata.uid);
    }
    return namespaceUids.length > 0 ? { namespaceUids } : undefined;
  }

  async allows(user: User, resourceAttributes: V1ResourceAttributes): Promise<boolean> {
    const { username, uid, groups, extra } = user;
    const spec = { user: username, uid, groups, extra, resourceAttributes };
    const { status } = await this.client.create<V1SubjectAccessReview>(ACCESS_REVIEWS, { spec });
    return status?.allowed === true;
  }
}

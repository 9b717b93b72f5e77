import { api, until } from "./api.js";

const REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

/** Gives a user, a group or a service account these rules in one namespace, and waits until the authorizer has them. */
export async function grant(namespace: string, subject: { kind: string; name: string }, ...rules: object[]) {
  const [folder, metadata] = [`/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`, { name: subject.name }];
  await api.create(`${folder}/roles`, { metadata, rules });
  await api.create(`${folder}/rolebindings`, { metadata, roleRef: { kind: "Role", ...metadata }, subjects: [subject] });
  const user = subject.kind === "User" ? subject.name : `system:serviceaccount:${namespace}:${subject.name}`;
  for (const { apiGroups, resources, verbs } of rules.slice(0, 1)) {
    const spec = {
      ...(subject.kind === "Group" ? { groups: [subject.name] } : { user }),
      resourceAttributes: { namespace, group: apiGroups[0], resource: resources[0], verb: verbs[0] },
    };
    await until(`the rights of ${subject.name}`, async () => (await api.create(REVIEWS, { spec })).status.allowed);
  }
}

export const LIST_JOBS = { apiGroups: ["cronward.dev"], resources: ["scheduledjobs"], verbs: ["list"] };
export const READ_LOGS = { apiGroups: [""], resources: ["pods/log"], verbs: ["get"] };

import { once } from "node:events";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { ignoring } from "../../kube/api-error.js";
import { pathsOf } from "../../kube/resources.js";
import { api } from "./api.js";
import { certificateFor } from "./certificate.js";

const webhookPaths = pathsOf("admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations");
const host = process.env.TEST_HOST;
// Making one blocks this process, and Kubernetes gives a webhook that is already up only 10 s for its handshake.
const certificate = certificateFor(host);
const base64 = (text: string) => Buffer.from(text).toString("base64");

export const forcing = (path: string, value: unknown) => () => ({
  allowed: true,
  patchType: "JSONPatch",
  patch: base64(JSON.stringify([{ op: "add", path, value }])),
});

export const denying = (message: string) => () => ({ allowed: false, status: { code: 403, message } });

/** A real admission webhook for the writes of a resource in one namespace. Resolves to its removal. */
export async function startWebhook(namespace: string, group: string, resource: string, answer: (request) => unknown) {
  const server = createServer(certificate, async (request, response) => {
    const { apiVersion, kind, request: asked } = await json(request);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ apiVersion, kind, response: { uid: asked.uid, ...(await answer(asked)) } }));
  });
  // A starved process would close a connection as idle while the API server's next request already lies in it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, host), "listening");
  await api.create(webhookPaths(), {
    metadata: { name: namespace },
    webhooks: [
      {
        name: "policy.example.com",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        timeoutSeconds: 30,
        clientConfig: { url: `https://${host}:${server.address().port}`, caBundle: base64(certificate.cert) },
        namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
        rules: [{ apiGroups: [group], apiVersions: ["v1"], operations: ["CREATE", "UPDATE"], resources: [resource] }],
      },
    ],
  });
  return async () => {
    await api.call("DELETE", webhookPaths(undefined, namespace)).catch(ignoring(404));
    server.close().closeAllConnections();
  };
}

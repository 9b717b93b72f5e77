// The API server's paths, methods and selectors, for the operator's requests.
import { ApiError } from "../../../kube/api-error.js";
import type { CallOptions } from "../../../kube/client.js";
import type { Json, Resource } from "../journal.js";
import type { ApiServer } from "./api-server.js";

const PATH = /^\/(?:api|apis\/[^/]+)\/v1(?:\/namespaces\/[^/]+(?=\/))?\/([^/]+)(?:\/([^/]+))?(?:\/(status|log))?$/;

export function serve(api: ApiServer, method: string, path: string, { query = {}, body }: CallOptions): Json {
  const [, plural, name, subresource] = PATH.exec(path);
  const resource = plural as Resource;
  const options = { subresource: subresource as "status", isDryRun: query.dryRun === "All" };
  switch (method) {
    case "GET":
      if (subresource === "log") return logOf(api.get("pods", name));
      if (name) return api.get(resource, name);
      return { metadata: { resourceVersion: api.version }, items: api.list(resource).filter(selector(query)) };
    case "POST":
      return api.create("operator", resource, body, options);
    case "PUT":
      return api.replace("operator", resource, name, body, options);
    case "PATCH":
      if (Array.isArray(body))
        return api.replace("operator", resource, name, patched(api.get(resource, name), body), options);
      return api.patch("operator", resource, name, body, options);
    case "DELETE":
      return api.delete("operator", resource, name, (body as Json).preconditions);
    default:
      throw new Error(`The simulated API server has no ${method}`);
  }
}

/** A JSON patch whose operations each set one field. */
function patched(object: Json, operations: Json[]): Json {
  const withField = (parent: Json, [key, ...rest]: string[], value: Json) => ({
    ...parent,
    [key]: rest.length > 0 ? withField(parent[key], rest, value) : value,
  });
  return operations.reduce((result, { path, value }) => withField(result, path.split("/").slice(1), value), object);
}

function logOf({ metadata, status }: Json): string {
  const { running, terminated } = status.containerStatuses?.[0].state ?? {};
  if (!running && !terminated) throw new ApiError(400, `container in pod "${metadata.name}" is waiting to start`);
  return `The log of ${metadata.name}\n`;
}

/** Takes `key`, `key=value` and `key!=value`. */
export function selector({ labelSelector, fieldSelector }: Json): (object: Json) => boolean {
  const tests = [
    ...termsOf(labelSelector, (key) => (object) => object.metadata.labels?.[key]),
    ...termsOf(fieldSelector, (key) => (object) => key.split(".").reduce((part, field) => part?.[field], object)),
  ];
  return (object) => tests.every((test) => test(object));
}

function termsOf(text: string | undefined, readerOf: (key: string) => (object: Json) => string | undefined) {
  return (text?.split(",") ?? []).map((term) => {
    const [key, operator, value] = term.split(/(!?=)/);
    const read = readerOf(key);
    return (object) => (operator ? (read(object) === value) === (operator === "=") : read(object) !== undefined);
  });
}

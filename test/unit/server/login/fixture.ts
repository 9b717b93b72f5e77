import { PassThrough } from "node:stream";
import { pino } from "pino";
import { ApiError } from "../../../../kube/api-error.js";
import { CLIENT } from "../../../harness/dashboard.js";

export const OIDC = {
  issuer: "https://id.example.com",
  clientId: CLIENT.id,
  usernameClaim: "email",
  usernamePrefix: "oidc:",
  groupsClaim: "groups",
  groupsPrefix: "team:",
  scopes: ["openid", "email", "profile"],
};

export function recordingLog() {
  const lines: object[] = [];
  return { lines, log: pino({ base: null }, { write: (line) => lines.push(JSON.parse(line)) }) };
}

/** The sessions' Secret, no jobs, and a yes to each review. The real API server is met in test/cluster/. */
export class ClusterWithSecret {
  secret = { metadata: { namespace: "cronward", name: "cronward-sessions", uid: "1", resourceVersion: "1" }, data: {} };
  refusesSecret = false;
  readonly reviews: object[] = [];
  private readonly watches = new Set<PassThrough>();

  async *pages(path: string) {
    const items = path.endsWith("/secrets") ? [this.allowed()] : [];
    yield { metadata: { resourceVersion: this.secret.metadata.resourceVersion }, items };
  }

  async open(_method, path: string, { signal }) {
    if (path === "/version") return Object.assign(new PassThrough().end("{}"), { headers: {} });
    const watch = new PassThrough({ signal }).on("close", () => this.watches.delete(watch));
    if (!path.endsWith("/secrets")) return watch;
    this.watches.add(watch);
    watch.write(`${JSON.stringify({ type: "MODIFIED", object: this.allowed() })}\n`);
    return watch;
  }

  get = async (path: string) => (path.includes("/secrets/") ? this.allowed() : { items: [] });
  find = async (path: string) => (path.endsWith("/shop") ? { metadata: { uid: "shop-uid" } } : undefined);

  async create(_path, { spec }) {
    this.reviews.push(spec);
    return { status: { allowed: true } };
  }

  async patch(_path, { metadata, data }) {
    const { resourceVersion } = this.secret.metadata;
    if (metadata && metadata.resourceVersion !== resourceVersion) throw new ApiError(409, "conflict");
    this.secret = {
      metadata: { ...this.secret.metadata, resourceVersion: String(Number(resourceVersion) + 1) },
      data: Object.fromEntries(Object.entries({ ...this.secret.data, ...data }).filter(([, value]) => value)),
    };
    for (const watch of this.watches) watch.write(`${JSON.stringify({ type: "MODIFIED", object: this.secret })}\n`);
    return this.secret;
  }

  /** As when the server's Role is deleted, and its watches come to their end. */
  refuse() {
    this.refusesSecret = true;
    for (const watch of this.watches) watch.end();
  }

  private allowed() {
    if (this.refusesSecret) throw new ApiError(403, "secrets is forbidden at 10.0.0.1");
    return this.secret;
  }
}

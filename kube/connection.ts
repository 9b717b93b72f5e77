import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import type { KubeConfig } from "@kubernetes/client-node";

export interface HttpRequest {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** How long the server may be silent, before or during its answer. 0 is for ever. */
  silenceMs: number;
}

/** Tokens rotate, and reading them can mean running a plugin. */
const CREDENTIALS_TTL_MS = 30_000;

/** Kept-alive, authenticated HTTP to the current cluster of a kubeconfig. */
export class Connection {
  readonly server: URL;
  private readonly transport: typeof http | typeof https;
  private readonly agent: http.Agent | undefined;
  private credentials?: { options: Promise<RequestOptions>; until: number };

  constructor(private readonly config: KubeConfig) {
    const cluster = config.getCurrentCluster();
    if (!cluster) throw new Error("The kubeconfig names no cluster for its current context.");
    this.server = new URL(cluster.server);
    this.transport = this.server.protocol === "http:" ? http : https;
    // With a proxy, the agent that client-node makes for it is used instead.
    this.agent = cluster.proxyUrl ? undefined : new this.transport.Agent({ keepAlive: true });
  }

  async send({ method, path, headers, body, signal, silenceMs }: HttpRequest): Promise<IncomingMessage> {
    const credentials = await this.currentCredentials();
    return new Promise((resolve, reject) => {
      let response: IncomingMessage | undefined;
      const request = this.transport.request(this.server, {
        ...credentials,
        agent: this.agent ?? credentials.agent,
        method,
        path: this.server.pathname.replace(/\/$/, "") + path,
        headers: { ...credentials.headers, ...headers, "content-length": Buffer.byteLength(body ?? "") },
        signal,
        timeout: silenceMs,
      });
      request.on("timeout", () => {
        (response ?? request).destroy(new Error(`The API server was silent for ${silenceMs / 1000} s`));
      });
      request.on("response", (incoming) => resolve((response = incoming)));
      request.on("error", (cause: NodeJS.ErrnoException) => {
        reject(
          new Error(`Cannot reach the cluster at ${this.server.origin}: ${cause.message || cause.code}`, { cause }),
        );
      });
      request.end(body);
    });
  }

  private currentCredentials(): Promise<RequestOptions> {
    if (!this.credentials || performance.now() > this.credentials.until) {
      const options: RequestOptions = {};
      const loaded = this.config.applyToHTTPSOptions(options).then(() => options);
      loaded.catch(() => (this.credentials = undefined));
      this.credentials = { options: loaded, until: performance.now() + CREDENTIALS_TTL_MS };
    }
    return this.credentials.options;
  }
}

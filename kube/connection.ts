import type { Agent, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { agentFor, causeOf, send } from "../net/request.js";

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

/** What a request carries to say who is asking, and whom it trusts. */
export interface Login {
  headers?: OutgoingHttpHeaders;
  tls?: Pick<RequestOptions, "ca" | "cert" | "key" | "servername" | "rejectUnauthorized">;
  /** Without it, the login is kept until the server turns it down. */
  expiresAt?: number;
}

/** How to reach an API server. */
export interface Access {
  server: URL;
  proxy?: URL;
  logIn: () => Promise<Login>;
}

/** Kept-alive, authenticated HTTP to an API server. */
export class Connection {
  private agent?: Promise<Agent>;
  private login?: Login;
  private loggingIn?: Promise<Login>;

  constructor(private readonly access: Access) {}

  async send({ path, headers, silenceMs, ...request }: HttpRequest): Promise<IncomingMessage> {
    const { server, proxy } = this.access;
    const login = await this.currentLogin();
    const response = await send(server, {
      ...request,
      ...login.tls,
      agent: await (this.agent ??= agentFor(server, proxy, { keepAlive: true })),
      path: server.pathname.replace(/\/$/, "") + path,
      headers: { ...login.headers, ...headers },
      timeout: silenceMs,
    }).catch((cause: unknown) => {
      const route = proxy ? `${server.origin} through ${proxy.host}` : server.origin;
      throw new Error(`Cannot reach the cluster at ${route}: ${causeOf(cause)}`, { cause });
    });
    if (response.statusCode === 401 && this.login === login) this.login = undefined;
    return response;
  }

  /** Logging in may prompt the user, so requests that come meanwhile share it. */
  private async currentLogin(): Promise<Login> {
    if (this.login && Date.now() < (this.login.expiresAt ?? Infinity)) return this.login;
    this.loggingIn ??= this.access.logIn().finally(() => (this.loggingIn = undefined));
    return (this.login = await this.loggingIn);
  }
}

import type { Agent, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { agentFor, causeOf, send } from "../net/request.js";
import { LoginKeeper } from "./login/keeper.js";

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
  private readonly logins: LoginKeeper;

  constructor(private readonly access: Access) {
    this.logins = new LoginKeeper(access.logIn);
  }

  async send({ path, headers, silenceMs, ...request }: HttpRequest): Promise<IncomingMessage> {
    const { server, proxy } = this.access;
    const login = await this.logins.current();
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
    this.logins.judge(login, response.statusCode !== 401);
    return response;
  }
}

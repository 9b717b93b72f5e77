// Not `fetch`, which on Node 20 knows no proxy, refuses some ports, and gives up on an answer after five minutes.
import http, { type Agent, type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { ProxyError, proxyFor } from "./proxy.js";

export interface Request extends RequestOptions {
  body?: string;
}

const PROXY_SILENCE_MS = 30_000;

/** Makes one request on a connection of its own, through the environment's proxy. It follows no redirect. */
export async function request(url: URL, options: Request): Promise<IncomingMessage> {
  return send(url, { ...options, agent: await agentFor(url, proxyFor(url)) });
}

export async function agentFor(target: URL, proxy: URL | undefined, { keepAlive = false } = {}): Promise<Agent> {
  if (!proxy) return new (transportOf(target).Agent)({ keepAlive });
  const { HttpProxyAgent, HttpsProxyAgent, SocksProxyAgent } = await import("./proxy-agents.js");
  // As for kubectl, it is a SOCKS proxy that looks the name up.
  if (proxy.protocol.startsWith("socks"))
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"), { keepAlive });
  const options = { keepAlive, timeout: PROXY_SILENCE_MS };
  return target.protocol === "https:" ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

/** Resolves once the answer begins. `timeout` is how long the server may be silent, before or during it. */
export function send(url: URL, { body, ...options }: Request): Promise<IncomingMessage> {
  const { signal, timeout } = options;
  // Node works out the length only for the methods that usually have a body.
  const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let response: IncomingMessage | undefined;
    const outgoing = transportOf(url).request(url, {
      ...options,
      headers: { ...options.headers, ...length },
      // As in Go, an authority that we are given is trusted even if it is not a root.
      // Without `ca`, this option would make Node 20 forget NODE_EXTRA_CA_CERTS.
      ...(options.ca && { allowPartialTrustChain: true }),
    });
    outgoing.on("response", (incoming) => resolve((response = incoming))).on("error", reject);
    outgoing.on("timeout", () => {
      if (timeout) (response ?? outgoing).destroy(new Error(`The server was silent for ${timeout / 1000} s`));
    });
    // Left alone, the agent passes a proxy's refusal off as the server's answer.
    outgoing.on("proxyConnect", ({ statusCode = 200 }: { statusCode?: number }) => {
      if (statusCode !== 200) reject(new ProxyError(`the proxy answered HTTP ${statusCode}`));
    });
    // Node reports an abort only once the request has a socket, which a silent proxy never gives it.
    const giveUp = (): void => reject(signal?.reason as Error);
    signal?.addEventListener("abort", giveUp);
    outgoing.on("close", () => signal?.removeEventListener("abort", giveUp)).end(body);
  });
}

/** When every address of a host fails, the error has a code and no message. */
export function causeOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || String(code);
}

function transportOf({ protocol }: URL): typeof http | typeof https {
  return protocol === "https:" ? https : http;
}

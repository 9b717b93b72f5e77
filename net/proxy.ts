// The proxy variables, read by the rules of Go, and so of kubectl. Node's libraries know no address ranges in NO_PROXY.
import { BlockList, isIP } from "node:net";

const PROTOCOLS = ["http:", "https:", "socks5:", "socks5h:"];
const NEVER_PROXIED = ["127.0.0.0/8", "::1"];

/** Its message says what is wrong with the proxy. It quotes neither the target nor the proxy's password. */
export class ProxyError extends Error {}

/** The proxy that the environment sets for a URL, if any. */
export function proxyFor(target: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  // A value that came from a file tends to end in a newline.
  const read = (name: string): string => (env[name] || env[name.toLowerCase()] || "").trim();
  const variable = target.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  if (!read(variable) || target.hostname === "localhost") return undefined;
  const exceptions = [...NEVER_PROXIED, ...read("NO_PROXY").toLowerCase().split(",")];
  return exceptions.some((entry) => covers(entry.trim(), target)) ? undefined : parseProxy(read(variable), variable);
}

/** @param source Where the text is from, for a complaint. */
export function parseProxy(text: string, source: string): URL {
  const address = text.includes("://") ? text : `http://${text}`;
  const proxy = URL.canParse(address) ? new URL(address) : undefined;
  const hasStrayPercent = /%(?![0-9a-f]{2})/i.test(address);
  if (proxy && PROTOCOLS.includes(proxy.protocol) && !hasStrayPercent) return proxy;
  throw new ProxyError(`${source} must be an http, https or socks5 URL, with its password percent-encoded`);
}

function covers(entry: string, target: URL): boolean {
  if (entry === "*") return true;
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (target.port || (target.protocol === "https:" ? "443" : "80"))) return false;
  const host = withoutBrackets(target.hostname);
  if (isIP(host)) return isInRange(host, withoutBrackets(name));
  // example.com stands for itself and its subdomains. With a dot in front, it stands for the subdomains alone.
  const domain = name.replace(/^\*\./, ".");
  return domain !== "" && (domain.startsWith(".") ? host : `.${host}`).endsWith(domain.replace(/^\.?/, "."));
}

/** The range is an address, or one with a prefix length. Anything else holds no address. */
function isInRange(address: string, range: string): boolean {
  const [family, widest] = isIP(address) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [, network = "", length = widest] = /^([^/]*)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(network) !== isIP(address) || Number(length) > widest) return false;
  const addresses = new BlockList();
  addresses.addSubnet(network, Number(length), family);
  return addresses.check(address, family);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}

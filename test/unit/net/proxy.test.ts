import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { proxyFor } from "../../../net/proxy.js";
import { agentFor, send } from "../../../net/request.js";

const BOTH = { HTTPS_PROXY: "http://secure.proxy:1", HTTP_PROXY: "http://plain.proxy:2" };
const chosen = (url: string, env: object) => proxyFor(new URL(url), env)?.href;

test.for([
  ["https://example.com", BOTH, "http://secure.proxy:1/"],
  ["http://example.com", BOTH, "http://plain.proxy:2/"],
  ["https://example.com", { HTTP_PROXY: "plain.proxy:2" }, undefined],
  ["https://example.com", { HTTPS_PROXY: "", https_proxy: " proxy:3128\n" }, "http://proxy:3128/"],
  ["https://example.com", { HTTPS_PROXY: "socks5://proxy:1080" }, "socks5://proxy:1080"],
  ["https://example.com", { ...BOTH, no_proxy: "example.com" }, undefined],
  ["https://localhost:6443", BOTH, undefined],
  ["https://127.0.0.2", BOTH, undefined],
  ["https://[::1]", BOTH, undefined],
])("%s with %j goes through %s", ([url, env, proxy]) => expect(chosen(url, env)).toBe(proxy));

test.for([
  ["*", ["a.example.com", "192.0.2.1"], []],
  ["example.com", ["example.com", "a.example.com"], ["badexample.com", "example.com.au"]],
  [".example.com", ["a.example.com"], ["example.com"]],
  ["*.example.com", ["a.example.com"], ["example.com"]],
  [" Other.test ,, EXAMPLE.com\n", ["example.com", "other.test"], ["example.org"]],
  ["example.com:443,example.org:8443", ["example.com", "example.org:8443"], ["example.com:8443", "example.org"]],
  ["192.0.2.0/25,198.51.100.7", ["192.0.2.127", "198.51.100.7"], ["192.0.2.128", "198.51.100.8", "example.com"]],
  ["2001:db8::/64,[2001:db8:1::1]:443", ["[2001:db8::5]", "[2001:db8:1::1]"], ["[2001:db8:1::2]", "192.0.2.1"]],
  ["192.0.2.0/99,192.0.2.1/,2.1,/,:", [], ["192.0.2.1", "example.com"]],
])("NO_PROXY=%j spares %j, and not %j", ([NO_PROXY, spared, proxied]) => {
  const isSpared = (host: string) => chosen(`https://${host}`, { ...BOTH, NO_PROXY }) === undefined;
  expect([...spared, ...proxied].filter(isSpared)).toEqual(spared);
});

test.for(["ftp://me:hunter2@proxy", "http://me:hunter2@", "me:hunter2%@proxy"])(
  "%s is refused without being quoted",
  (HTTPS_PROXY) => {
    expect(() => chosen("https://example.com", { HTTPS_PROXY })).toThrow(/^HTTPS_PROXY must (?!.*hunter2)/);
  },
);

test("a request can be given up while its proxy is silent", async ({ onTestFinished }) => {
  const giveUp = new AbortController();
  const proxy = createServer((socket) => {
    onTestFinished(() => void socket.destroy());
    giveUp.abort(new Error("Enough"));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const url = new URL("https://target.invalid");
  const agent = await agentFor(url, new URL(`http://127.0.0.1:${proxy.address().port}`));
  await expect(send(url, { agent, signal: giveUp.signal })).rejects.toThrow("Enough");
});

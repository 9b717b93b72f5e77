// A browser's cookies and redirects, without its cost.
import type { IncomingMessage } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { parseSetCookie } from "cookie";
import { CSRF_HEADER, type Update } from "../../dashboard/views.js";
import { send, type Request } from "../../net/request.js";

export class Visitor {
  /** The dashboard's. */
  readonly cookies = new Map<string, string>();
  private readonly providerCookies = new Map<string, string>();

  /** @param ca The certificates that it trusts. */
  constructor(
    private readonly origin: string,
    private readonly ca: string[],
  ) {}

  /** Someone who has taken the dashboard's cookies as they are now. */
  copy(): Visitor {
    const thief = new Visitor(this.origin, this.ca);
    for (const [name, value] of this.cookies) thief.cookies.set(name, value);
    return thief;
  }

  /** It follows no redirect. */
  async ask(address: string, options?: Request) {
    const response = await this.open(address, options);
    const { statusCode: code, headers, rawHeaders } = response;
    const url = new URL(address, this.origin).href;
    const location = headers.location && new URL(headers.location, url).href;
    return { code, url, location, headers, rawHeaders, body: await text(response) };
  }

  json = async (path: string) => JSON.parse((await this.ask(path)).body);

  /** As the page would. */
  async post(path: string, body = {}) {
    const headers = { [CSRF_HEADER]: (await this.json("/api/session")).csrfToken };
    return this.ask(path, { method: "POST", headers, body: JSON.stringify(body) });
  }

  /** Goes as far as the provider's answer, and resolves to the callback's URL. */
  async authorize(account: string, address = "/") {
    while (!address.startsWith(`${this.origin}/callback`)) {
      const form = { method: "POST", body: new URLSearchParams({ account }).toString() };
      const { location, code, body } = await this.ask(address, address.includes("/interaction/") ? form : {});
      if (!location) throw new Error(`${address} answered ${code}: ${body}`);
      address = location;
    }
    return address;
  }

  /** Resolves to the first answer that is no redirect. */
  async follow(address: string) {
    const answer = await this.ask(address);
    return answer.location ? this.follow(answer.location) : answer;
  }

  logIn = async (account: string, address?: string) => this.follow(await this.authorize(account, address));

  /** Opens the live stream, and resolves once it has said something. */
  async listen(options?: Request) {
    const input = await this.open("/api/updates", options);
    if (input.statusCode !== 200) throw new Error(`${input.statusCode}: ${await text(input)}`);
    const stream = { updates: [] as Update[], hasEnded: false, close: () => void input.destroy() };
    input.on("close", () => (stream.hasEnded = true));
    await new Promise((resolve, reject) =>
      createInterface({ input })
        .on("line", (line) => line && resolve(stream.updates.push(JSON.parse(line.slice("data: ".length)))))
        .on("error", reject),
    );
    return stream;
  }

  private async open(address: string, { headers, ...options }: Request = {}): Promise<IncomingMessage> {
    const url = new URL(address, this.origin);
    const jar = url.origin === this.origin ? this.cookies : this.providerCookies;
    const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
    const response = await send(url, { ...options, ca: this.ca, agent: false, headers: { cookie, ...headers } });
    for (const { name, value } of (response.headers["set-cookie"] ?? []).map((line) => parseSetCookie(line))) {
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    return response;
  }
}

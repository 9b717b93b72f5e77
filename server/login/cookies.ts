import { parseCookie, stringifySetCookie } from "cookie";
import { SECOND } from "../../core/time.js";
import type { Exchange } from "../../dashboard/http.js";

/** The cookies of one request and its answer. No script can read them, and with https no other host can set them. */
export class Cookies {
  private readonly secure: boolean;
  private readonly prefix: string;
  private readonly received: Record<string, string | undefined>;

  constructor(
    private readonly exchange: Exchange,
    origin: string,
  ) {
    this.secure = origin.startsWith("https:");
    this.prefix = this.secure ? "__Host-" : "";
    this.received = parseCookie(exchange.request.headers.cookie ?? "");
  }

  get(name: string): string | undefined {
    return this.received[this.prefix + name];
  }

  /** Oldest first, as browsers send them. */
  namesLike(pattern: RegExp): string[] {
    const ours = Object.keys(this.received).filter((name) => name.startsWith(this.prefix));
    return ours.map((name) => name.slice(this.prefix.length)).filter((name) => pattern.test(name));
  }

  set(name: string, value: string, lifeMs: number): void {
    // Strict would keep them from the provider's redirect, and from a link in a mail.
    const options = { httpOnly: true, sameSite: "lax", secure: this.secure, path: "/" } as const;
    const cookie = stringifySetCookie(this.prefix + name, value, { ...options, maxAge: lifeMs / SECOND });
    this.exchange.response.appendHeader("set-cookie", cookie);
  }

  remove(name: string): void {
    this.set(name, "", 0);
  }
}

// A session is a sealed cookie that says who has logged in, and when. It holds none of the provider's tokens.
import { createHmac } from "node:crypto";
import { compactDecrypt, CompactEncrypt, errors } from "jose";
import { SECOND } from "../../core/time.js";
import { Refusal } from "../../net/refusal.js";
import type { DashboardSettings } from "../settings.js";
import { tooManyGroups, type Person } from "./claims.js";
import { LONGEST_SESSION_MS, type SessionSecret } from "./session-secret.js";

/** A browser keeps 4 KB in a cookie, and ingress-nginx takes 4 KB for all the headers of an answer. */
const COOKIE_LIMIT = 2800;
/** A shorter session would send the browser round and round. */
const SHORTEST_SESSION_MS = SECOND;

const NOT_VALID = "Your login is no longer valid.";

interface Sealed extends Person {
  since: number;
  until: number;
}

export interface Session extends Sealed {
  /** The Secret's, when the cookie was opened. */
  key: string;
  /** The same for all of a person's sessions, so that a login in one tab spoils no other. */
  csrfToken: string;
}

export class Sessions {
  constructor(
    private readonly secret: Pick<SessionSecret, "key" | "knownKey" | "signedOutAt" | "noteSignOut">,
    private readonly settings: Pick<DashboardSettings, "url" | "oidc">,
    private readonly now: () => number = Date.now,
  ) {}

  /** Resolves to the cookie's value. */
  async begin(person: Person, tokenExpiresAt: number): Promise<string> {
    const [key, now] = [await this.secret.key(), this.now()];
    if (tokenExpiresAt < now + SHORTEST_SESSION_MS) {
      throw new Refusal(403, "Your ID token has expired already. Ask an administrator to check the provider's clock.");
    }
    // The replica that noted the sign-out may have a clock that is ahead.
    const since = Math.max(now, this.secret.signedOutAt(person.username) + 1);
    const sealed: Sealed = { ...person, since, until: Math.min(tokenExpiresAt, now + LONGEST_SESSION_MS) };
    const cookie = await new CompactEncrypt(Buffer.from(JSON.stringify(sealed)))
      .setProtectedHeader({ alg: "dir", enc: "A256GCM", zip: "DEF" })
      .encrypt(this.derive(key, "cookie"));
    if (cookie.length <= COOKIE_LIMIT) return cookie;
    throw tooManyGroups(
      `Your ${person.groups.length} groups take ${cookie.length} bytes, and a login has room for ${COOKIE_LIMIT}.`,
    );
  }

  /** Refuses with a 401 that says why. */
  async open(cookie: string | undefined): Promise<Session> {
    if (!cookie) throw new Refusal(401, "You are not logged in.");
    const key = await this.secret.key();
    const algorithms = { keyManagementAlgorithms: ["dir"], contentEncryptionAlgorithms: ["A256GCM"] };
    const { plaintext } = await compactDecrypt(cookie, this.derive(key, "cookie"), algorithms).catch(
      (error: unknown) => {
        throw error instanceof errors.JOSEError ? new Refusal(401, NOT_VALID) : error;
      },
    );
    const sealed = JSON.parse(Buffer.from(plaintext).toString()) as Sealed;
    const session = { ...sealed, key, csrfToken: this.derive(key, `csrf ${sealed.username}`).toString("base64url") };
    const reason = this.whyEnded(session);
    if (reason) throw new Refusal(401, reason);
    return session;
  }

  whyEnded({ username, since, until, key }: Session): string | undefined {
    if (key !== this.secret.knownKey) return NOT_VALID;
    if (since <= this.secret.signedOutAt(username)) return "You have signed out.";
    return this.now() < until ? undefined : "Your login has expired.";
  }

  /** Ends all of this person's sessions, on every replica. */
  endAll({ username, since }: Session): Promise<void> {
    return this.secret.noteSignOut(username, Math.max(this.now(), since));
  }

  /** Another provider or prefix gives a name another meaning, so new settings end the sessions. */
  private derive(key: string, purpose: string): Buffer {
    const { url, oidc } = this.settings;
    return createHmac("sha256", key)
      .update(JSON.stringify([purpose, url, oidc]))
      .digest();
  }
}

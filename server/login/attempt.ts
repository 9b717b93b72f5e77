// One login, on its way through the provider. The server keeps nothing of it, so either replica can finish it.
import { createHash, randomBytes } from "node:crypto";

/** With the session's cookie, it must fit in the headers of one answer. */
const NEXT_LIMIT = 512;

export interface Attempt {
  /** Carries the path to come back to. */
  state: string;
  /** PKCE's. Only the browser that began the attempt has it, in a cookie that is named after the state. */
  verifier: string;
}

export const ATTEMPT_COOKIE = /^cronward-login-[\w-]{22}$/;

export function newAttempt(next: string): Attempt {
  const random = (bytes: number): string => randomBytes(bytes).toString("base64url");
  return { state: `${random(16)}.${Buffer.from(next).toString("base64url")}`, verifier: random(32) };
}

/** Each attempt has its own, so several tabs can log in at once. A state that was altered finds none. */
export function cookieNameOf(state: string): string {
  return `cronward-login-${digestOf(state).slice(0, 22)}`;
}

export function nonceOf({ verifier }: Attempt): string {
  return digestOf(`nonce ${verifier}`);
}

export function nextIn(state: string): string {
  return safeNext(Buffer.from(state.split(".")[1] ?? "", "base64url").toString());
}

/** Every view is at `/`, so only the query is kept. No input can then lead to another site, or to another route. */
export function safeNext(next: string | null): string {
  const safe = next?.startsWith("/?") ? `/${new URL(next, "http://dashboard").search}` : "/";
  return safe.length <= NEXT_LIMIT ? safe : "/";
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("base64url");
}

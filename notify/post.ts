import { HOUR, SECOND } from "../core/time.js";
import { ProxyError } from "../net/proxy.js";
import { request } from "../net/request.js";

/** What a channel is sent. */
export interface Post {
  url: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface Answer {
  isTaken: boolean;
  /** What came of it. It never holds the URL, which is a secret. */
  words: string;
  status?: number;
  /** How long the server wants to be left alone. */
  retryAfterMs?: number;
}

/** The least that Standard Webhooks advises. */
const TIMEOUT_SECONDS = 15;
/** So that one mistaken header cannot silence a channel for good. */
const LONGEST_RETRY_AFTER_MS = HOUR;

/** Makes one attempt, and never rejects. A redirect is no delivery: following it would turn the POST into a GET. */
async function post({ url, headers, body = "" }: Post): Promise<Answer> {
  const failed = (words: string): Answer => ({ isTaken: false, words });
  const target = URL.canParse(url) ? new URL(url) : undefined;
  if (!target || !/^https?:$/.test(target.protocol) || target.username || target.password) {
    return failed("its URL must be http or https, with no password");
  }
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * SECOND);
  try {
    const usual = { "user-agent": "cronward", accept: "*/*", "content-type": "text/plain;charset=UTF-8" };
    const response = await request(target, { method: "POST", headers: { ...usual, ...headers }, body, signal });
    response.destroy();
    const status = response.statusCode ?? 0;
    const answer = { isTaken: status >= 200 && status < 300, words: `it answered HTTP ${status}`, status };
    return answer.isTaken ? answer : { ...answer, retryAfterMs: waitOf(response.headers["retry-after"], Date.now()) };
  } catch (error) {
    if (signal.aborted) return failed(`it did not answer within ${TIMEOUT_SECONDS} s`);
    const cause = error instanceof ProxyError ? error.message : (error as NodeJS.ErrnoException).code;
    return failed(`it cannot be reached (${cause ?? "the connection failed"})`);
  }
}

/** Retry-After is a number of seconds, or a date. */
export function waitOf(retryAfter: string | undefined, now: number): number | undefined {
  if (!retryAfter) return undefined;
  const wait = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - now;
  return wait > 0 ? Math.min(wait, LONGEST_RETRY_AFTER_MS) : undefined;
}

/** For a URL that has to be read from a Secret first, which may fail too. */
export function postOnceMade(made: Promise<Post>): Promise<Answer> {
  return made.then(post, ({ message }: Error) => ({ isTaken: false, words: message }));
}

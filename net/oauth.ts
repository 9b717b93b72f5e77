// Asking an OAuth 2 server, for mail and for kubeconfigs alike.
import { text } from "node:stream/consumers";
import { causeOf, request, type Request } from "./request.js";

/** What we read of RFC 6749's answers, and of OpenID's. */
export interface OAuthAnswer {
  access_token?: string;
  expires_in?: number;
  id_token?: string;
  refresh_token?: string;
  token_endpoint?: string;
  error?: string;
  error_description?: string;
}

const TIMEOUT_SECONDS = 15;

export function requestToken(url: URL, form: Record<string, string>, options: Request = {}): Promise<OAuthAnswer> {
  const headers = { ...options.headers, "content-type": "application/x-www-form-urlencoded" };
  return askOAuthServer(url, { ...options, method: "POST", headers, body: new URLSearchParams(form).toString() });
}

/** Rejects with a message that is safe to show. */
export async function askOAuthServer(url: URL, options: Request): Promise<OAuthAnswer> {
  const { status, body } = await exchange(url, options);
  const answer = parse(body);
  if (status === 200 && answer) return answer;
  throw new Error(
    `${url.host} answered ${[`HTTP ${status}`, ...(answer ? codesIn(answer) : ["without JSON"])].join(" ")}`,
  );
}

async function exchange(url: URL, options: Request): Promise<{ status?: number; body: string }> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const response = await request(url, { ...options, signal });
    return { status: response.statusCode, body: await text(response) };
  } catch (cause) {
    const what = signal.aborted
      ? `did not answer within ${TIMEOUT_SECONDS} s`
      : `cannot be reached (${causeOf(cause)})`;
    throw new Error(`${url.host} ${what}`, { cause });
  }
}

function parse(body: string): OAuthAnswer | undefined {
  try {
    return JSON.parse(body) as OAuthAnswer;
  } catch {
    return undefined;
  }
}

/** The words may quote what was sent, in any encoding. So only the standard's code is kept, and Microsoft's. */
function codesIn({ error = "", error_description = "" }: OAuthAnswer): string[] {
  return [/^[a-z_]{1,40}$/.exec(error), /^AADSTS\d+/.exec(error_description)].flatMap((code) => code?.[0] ?? []);
}

/** What a channel is sent. */
export interface Post {
  url: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface Failure {
  /** It never holds the URL, which is a secret. */
  error: string;
  status?: number;
}

const TIMEOUT_SECONDS = 10;

/** Makes one attempt, and resolves to what went wrong, if anything did. */
export async function post({ url, headers, body }: Post): Promise<Failure | undefined> {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "user-agent": "cronward", ...headers },
      body,
      // Following one would turn the POST into a GET, and its 200 would pass for a delivery.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
    });
    await response.body?.cancel();
    return response.ok ? undefined : { status: response.status, error: `it answered HTTP ${response.status}` };
  } catch (thrown) {
    const { name, cause } = thrown as Error & { cause?: { code?: string } };
    if (name === "TimeoutError") return { error: `it did not answer within ${TIMEOUT_SECONDS} s` };
    return { error: `it cannot be reached (${cause?.code ?? "its URL must be http or https, with no password"})` };
  }
}

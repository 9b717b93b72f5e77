// One question to the server, and its answer.

/** A request over a link that has gone silent would otherwise wait for minutes. */
const PATIENCE_MS = 30_000;

/** The server has answered, and would answer the same again. */
export class Refused extends Error {}

export async function ask(url: string, options: RequestInit = {}): Promise<Response> {
  const signals = [AbortSignal.timeout(PATIENCE_MS), options.signal ?? []].flat();
  const response = await fetch(url, { ...options, signal: AbortSignal.any(signals) }).catch((cause: Error) => {
    throw new Error(`The dashboard does not answer. The browser says: ${cause.message}.`, { cause });
  });
  if (response.ok) return response;
  const message = await refusalIn(response);
  throw response.status < 500 ? new Refused(message) : new Error(message);
}

/** The server explains itself in plain text. Anything else is a proxy's page. */
export async function refusalIn(response: Response): Promise<string> {
  const isPlain = response.headers.get("content-type")?.startsWith("text/plain");
  const text = isPlain ? (await response.text()).trim() : "";
  return text || `A proxy in front of the dashboard answers ${response.status}.`;
}

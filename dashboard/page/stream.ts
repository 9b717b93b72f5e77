// Follows the live stream. An EventSource would not notice silence, gives up after a proxy's 502, and hides a 401.
import { HEARTBEAT_MS, type Update } from "../views.js";
import { refusalIn } from "./requests.js";

/** Two heartbeats have been missed. */
export const SILENCE_MS = 2.5 * HEARTBEAT_MS;
export const RETRY_MS = 2000;

export type Connection =
  | { state: "connecting" | "open" }
  | { state: "lost"; why: string }
  /** The login has ended, or the URL's token is wrong. */
  | { state: "refused"; why: string };

export interface Listener {
  onUpdate: (update: Update) => void;
  onBreak: (connection: Connection) => void;
}

/** Connects again and again, until it is refused or aborted. */
export async function followUpdates(url: string, listener: Listener, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const connection = await listen(url, listener, signal);
    if (signal.aborted) return;
    listener.onBreak(connection);
    if (connection.state === "refused") return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Resolves to how the connection has ended. */
async function listen(url: string, { onUpdate }: Listener, signal: AbortSignal): Promise<Connection> {
  const silence = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  function expectMore(): void {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), SILENCE_MS);
  }
  let hasWorked = false;
  let why = "It has sent nothing.";
  try {
    expectMore();
    const response = await fetch(url, { signal: AbortSignal.any([signal, silence.signal]) });
    if (!response.ok || !response.body) {
      return { state: response.status === 401 ? "refused" : "lost", why: await refusalIn(response) };
    }
    // Any byte counts, since the first message may take long over a slow link.
    for await (const line of linesOf(response.body, expectMore)) {
      if (!line.startsWith("data: ")) continue;
      onUpdate(JSON.parse(line.slice("data: ".length)) as Update);
      hasWorked = true;
    }
  } catch (error) {
    if (silence.signal.aborted) return { state: "lost", why: "The link to it has gone silent." };
    why = `The browser says: ${(error as Error).message}.`;
  } finally {
    clearTimeout(timer);
  }
  // Many proxies cut a stream that has lasted a while, which is no news unless the next one fails.
  return hasWorked ? { state: "connecting" } : { state: "lost", why };
}

async function* linesOf(body: NonNullable<Response["body"]>, onBytes: () => void): AsyncGenerator<string> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    onBytes();
    const [first = "", ...others] = decoder.decode(chunk.value, { stream: true }).split("\n");
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
}

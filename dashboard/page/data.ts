// How the views get at the server.
import { useEffect, useState } from "preact/hooks";
import { CSRF_HEADER, type Session } from "../views.js";
import { NOTHING_YET, withBreak, withUpdate, type Live } from "./live.js";
import { urlOf } from "./location.js";
import { ask, Refused } from "./requests.js";
import { followUpdates, type Listener } from "./stream.js";

export type { Live };

const ASK_AGAIN_MS = 10_000;

export function useLive(): Live {
  const [live, setLive] = useState(NOTHING_YET);
  useEffect(() => {
    const listener: Listener = {
      onUpdate: (update) => setLive((live) => withUpdate(live, update)),
      onBreak: (connection) => setLive((live) => withBreak(live, connection)),
    };
    let following: AbortController | undefined;
    // A browser allows six connections to a host, so tabs in the background give theirs up.
    function followWhileVisible(): void {
      following?.abort();
      if (document.hidden) return listener.onBreak({ state: "connecting" });
      following = new AbortController();
      void followUpdates(urlOf("/api/updates"), listener, following.signal);
    }
    document.addEventListener("visibilitychange", followWhileVisible);
    followWhileVisible();
  }, []);
  return live;
}

/**
 * Asks again whenever `version` changes, and after a failure that may pass. It keeps the last answer meanwhile.
 * One request is under way at a time. Without a URL, it asks nothing.
 */
export function useAnswer<T>(url: string | undefined, version: unknown): { data?: T; error?: string } {
  const [answer, setAnswer] = useState<{ url?: string; version?: unknown; data?: T; error?: string }>({});
  const [retried, setRetried] = useState<object>();
  const isDue = answer.url !== url || answer.version !== version || answer === retried;
  useEffect(() => {
    if (!url || !isDue) return;
    const asking = new AbortController();
    askFor<T>(url, { signal: asking.signal }).then(
      (data) => setAnswer({ url, version, data }),
      (error: Error) => {
        if (asking.signal.aborted) return;
        if (error instanceof Refused) return setAnswer({ url, version, error: error.message });
        const failed = { url, version, data: answer.url === url ? answer.data : undefined, error: error.message };
        setAnswer(failed);
        setTimeout(() => setRetried(failed), ASK_AGAIN_MS);
      },
    );
    return () => asking.abort();
  }, [url, answer, isDue]);
  return answer.url === url ? answer : {};
}

/** Rejects with the server's message. */
export async function post<T>(url: string, body: unknown): Promise<T> {
  const { csrfToken } = await askFor<Session>(urlOf("/api/session"));
  const headers = { "content-type": "application/json", [CSRF_HEADER]: csrfToken };
  return askFor<T>(url, { method: "POST", headers, body: JSON.stringify(body) });
}

async function askFor<T>(url: string, options?: RequestInit): Promise<T> {
  return (await (await ask(url, options)).json()) as T;
}

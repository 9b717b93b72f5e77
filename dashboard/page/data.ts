import { useEffect, useState } from "preact/hooks";
import { CSRF_HEADER, type JobSummary, type Session, type Update } from "../views.js";
import { keyOf, urlOf } from "./location.js";

export interface Live extends Partial<Pick<Update, "context" | "scope" | "trouble" | "isLoaded">> {
  jobs: Map<string, JobSummary>;
  /** The `cronward dashboard` process does not answer. */
  isOrphaned?: boolean;
  /** Since when what is shown may be out of date. */
  staleSince?: number;
}

export function useLive(): Live {
  const [live, setLive] = useState<Live>({ jobs: new Map() });
  useEffect(() => {
    let updates: EventSource | undefined;
    let hiddenAt: number | undefined;
    // A browser allows six connections to a host, so tabs in the background give theirs up.
    function followWhileVisible(): void {
      updates?.close();
      if (document.hidden) return void (hiddenAt ??= Date.now());
      updates = new EventSource(urlOf("/api/updates"));
      updates.onmessage = ({ data }: MessageEvent<string>) => {
        hiddenAt = undefined;
        setLive((live) => applied(live, JSON.parse(data) as Update));
      };
      updates.onerror = () =>
        setLive((live) => ({ ...live, isOrphaned: true, staleSince: live.staleSince ?? hiddenAt ?? Date.now() }));
    }
    document.addEventListener("visibilitychange", followWhileVisible);
    followWhileVisible();
  }, []);
  return live;
}

function applied(live: Live, { isWhole, changed, removed, ...state }: Update): Live {
  const jobs = new Map(isWhole ? [] : live.jobs);
  for (const job of changed) jobs.set(keyOf(job), job);
  for (const job of removed) jobs.delete(keyOf(job));
  return { ...state, jobs, staleSince: state.trouble?.since };
}

/** Asks again whenever `version` changes, and keeps the last answer meanwhile. One request is under way at a time. */
export function useAnswer<T>(url: string, version: unknown): { data?: T; error?: string } {
  const [answer, setAnswer] = useState<{ url?: string; version?: unknown; data?: T; error?: string }>({});
  const [isAsking, setAsking] = useState(false);
  useEffect(() => {
    if (isAsking || (answer.url === url && answer.version === version)) return;
    setAsking(true);
    void ask<T>(url)
      .then((data) => setAnswer({ url, version, data }))
      .catch(({ message }: Error) => setAnswer({ ...(answer.url === url && answer), url, version, error: message }))
      .finally(() => setAsking(false));
  }, [url, version, isAsking]);
  return answer.url === url ? answer : {};
}

/** Rejects with the server's message. */
export async function post<T>(url: string, body: unknown): Promise<T> {
  const { csrfToken } = await ask<Session>(urlOf("/api/session"));
  const headers = { "content-type": "application/json", [CSRF_HEADER]: csrfToken };
  return ask<T>(url, { method: "POST", headers, body: JSON.stringify(body) });
}

async function ask<T>(url: string, options?: RequestInit): Promise<T> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as T;
}

/** The time, which moves on in steps. */
export function useNow(stepMs: number): number {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), stepMs);
    return () => clearInterval(timer);
  }, [stepMs]);
  return now;
}

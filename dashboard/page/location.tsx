// The URL holds all that the user has chosen, so it can be reloaded, bookmarked and gone back from.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { JobName } from "../views.js";
import { keyOf } from "./live.js";
import { noteSpot } from "./spot.js";

export { keyOf };

export type Place = Partial<Record<"view" | "job" | "run" | "q" | "namespace" | "state", string>>;

const token = new URLSearchParams(location.search).get("token") ?? "";

/** Only `cronward dashboard` has a token, and only the shared dashboard has a login. */
export const IS_SHARED = !token;

export function urlOf(path: string, query: Record<string, string | undefined> = {}): string {
  const set = Object.entries({ token, ...query }).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return set.length > 0 ? `${path}?${new URLSearchParams(set).toString()}` : path;
}

export function usePlace(): Place {
  const [{ search }, setLocation] = useState({ search: location.search });
  // Two entries of the history can have one URL, and differ in their spots.
  useEffect(() => addEventListener("popstate", () => setLocation({ search: location.search })), []);
  return Object.fromEntries(new URLSearchParams(search));
}

export function go(place: Place, how: "pushState" | "replaceState" = "pushState"): void {
  if (how === "pushState") noteSpot();
  history[how](null, "", urlOf("/", place));
  dispatchEvent(new PopStateEvent("popstate"));
}

export function Link({
  to,
  isCurrent,
  children,
}: {
  to: Place;
  isCurrent?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    // Safari gives a link that is clicked no focus, and Back returns to the link that had it.
    (event.currentTarget as HTMLElement).focus({ preventScroll: true });
    go(to);
  }
  return (
    <a href={urlOf("/", to)} onClick={follow} aria-current={isCurrent ? "true" : undefined}>
      {children}
    </a>
  );
}

export function JobLink({ namespace, name }: JobName): JSX.Element {
  return (
    <Link to={{ job: keyOf({ namespace, name }) }}>
      <span class="quiet">{namespace}/</span>
      <b>{name}</b>
    </Link>
  );
}

// The URL holds all that the user has chosen, so it can be reloaded, bookmarked and gone back from.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { JobName } from "../views.js";

export type Place = Partial<Record<"view" | "job" | "run" | "q" | "namespace" | "state", string>>;

const token = new URLSearchParams(location.search).get("token") ?? "";

export function urlOf(path: string, query: Record<string, string | undefined> = {}): string {
  const set = Object.entries({ token, ...query }).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `${path}?${new URLSearchParams(set).toString()}`;
}

export function usePlace(): Place {
  const [search, setSearch] = useState(location.search);
  useEffect(() => addEventListener("popstate", () => setSearch(location.search)), []);
  return Object.fromEntries(new URLSearchParams(search));
}

export function go(place: Place, how: "pushState" | "replaceState" = "pushState"): void {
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
    go(to);
  }
  return (
    <a href={urlOf("/", to)} onClick={follow} aria-current={isCurrent ? "true" : undefined}>
      {children}
    </a>
  );
}

export function keyOf({ namespace, name }: JobName): string {
  return `${namespace}/${name}`;
}

export function JobLink({ namespace, name }: JobName): JSX.Element {
  return (
    <Link to={{ job: keyOf({ namespace, name }) }}>
      <span class="quiet">{namespace}/</span>
      <b>{name}</b>
    </Link>
  );
}

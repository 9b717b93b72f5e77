// The bar that stays in view.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LOGIN_PATHS } from "../views.js";
import { post } from "./data.js";
import type { Live } from "./live.js";
import { Link, type Place } from "./location.js";
import { Badge } from "./marks.js";

const LIVENESS = {
  live: { sign: "●", tone: "good", label: "Live" },
  connecting: { sign: "…", tone: "idle", label: "Connecting" },
  stale: { sign: "✕", tone: "bad", label: "Not live" },
};

export function livenessOf({ connection: { state }, trouble, isLoaded }: Live): keyof typeof LIVENESS {
  if (trouble || state === "lost" || state === "refused") return "stale";
  return state === "open" && isLoaded ? "live" : "connecting";
}

export function Header({ live, place, user }: { live: Live; place: Place; user?: string }): JSX.Element {
  const [isDay, liveness] = [place.view === "day", livenessOf(live)];
  const [error, setError] = useState<string>();
  return (
    <header class={liveness === "stale" ? "bar bad" : "bar"}>
      <b>cronward</b>
      <nav>
        <Link to={{}} isCurrent={!isDay}>
          Jobs
        </Link>
        <Link to={{ view: "day" }} isCurrent={isDay}>
          The day ahead
        </Link>
      </nav>
      <span role="status">
        <Badge {...LIVENESS[liveness]} />
      </span>
      <span class="who quiet">
        <span>{live.context}</span>
        {user && <span>{user}</span>}
        {user && (
          <button onClick={() => void signOut().catch(({ message }: Error) => setError(message))}>Sign out</button>
        )}
      </span>
      {user && error && (
        <p class="banner bad" role="alert">
          <b>Signing out has failed.</b> {error}
        </p>
      )}
    </header>
  );
}

async function signOut(): Promise<void> {
  await post(LOGIN_PATHS.signOut, {});
  location.replace(LOGIN_PATHS.signedOut);
}

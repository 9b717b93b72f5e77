// The guard of the shared dashboard: a session, and the rights that the cluster gives its person.
import { ASSETS } from "../../dashboard/assets.js";
import { send, type Guard } from "../../dashboard/http.js";
import type { Archive, Viewer } from "../../dashboard/viewer.js";
import type { User } from "../access.js";
import type { GuardedArchive } from "../archive/guarded.js";
import type { LoginFlow } from "../login/flow.js";
import type { Session, Sessions } from "../login/sessions.js";
import type { Rights } from "./rights.js";
import type { Traffic } from "./traffic.js";

export interface GuardParts {
  login: LoginFlow;
  sessions: Sessions;
  rights: Rights;
  traffic: Traffic;
  archive?: GuardedArchive;
}

export function guardOf({ login, sessions, rights, traffic, archive }: GuardParts): Guard {
  const openToAll: typeof ASSETS = {
    ...ASSETS,
    ...login.routes,
    // For a load balancer, which may check the port that it serves.
    "/healthz": { GET: ({ response }) => send(response, "text/plain", "ok\n") },
  };

  function viewerOf(session: Session): Viewer {
    const { username, groups, csrfToken } = session;
    // The API server adds this group to whomever it lets in, but not to the subject of a review.
    const user = { username, groups: [...groups, "system:authenticated"] };
    return {
      user: username,
      csrfToken,
      author: () => Promise.resolve(username),
      may: rights.of(user),
      isLoggedIn: () => !sessions.whyEnded(session),
      archive: archive && archiveFor(user, archive),
    };
  }

  return async (exchange) => {
    const path = exchange.request.method === "GET" ? exchange.url.pathname : "";
    const openRoute = openToAll[path];
    if (openRoute) return void (await openRoute.GET(exchange));
    const session = await (path === "/" ? login.sessionOrLogin(exchange) : login.sessionOf(exchange));
    if (!session) return undefined;
    traffic.admit(exchange, session.username);
    return viewerOf(session);
  };
}

/** A place is held for one query and not for the whole request, which may make many in a row. */
function archiveFor(user: User, archive: GuardedArchive): Archive {
  async function inPlace<T>(query: () => Promise<T>): Promise<T> {
    const release = archive.takePlace(user);
    return query().finally(release);
  }
  return {
    verdicts: (query) => inPlace(() => archive.verdicts(user, query)),
    gaps: (query) => inPlace(() => archive.gaps(user, query)),
    log: (query) => inPlace(() => archive.log(user, query)),
  };
}

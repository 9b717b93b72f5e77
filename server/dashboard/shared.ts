// Puts the shared dashboard together.
import { once } from "node:events";
import type { Server } from "node:http";
import type { Logger } from "pino";
import { MINUTE } from "../../core/time.js";
import { carryOut, readAction } from "../../dashboard/actions.js";
import { Feed } from "../../dashboard/feed.js";
import { createDashboard, type Route } from "../../dashboard/http.js";
import { routesOf } from "../../dashboard/routes.js";
import type { Source } from "../../dashboard/source.js";
import { LOGIN_PATHS } from "../../dashboard/views.js";
import type { Client } from "../../kube/client.js";
import { keyOf } from "../../kube/resources.js";
import { Access } from "../access.js";
import type { GuardedArchive } from "../archive/guarded.js";
import { SILENCE_MS } from "../connections.js";
import { LoginFlow } from "../login/flow.js";
import { SessionSecret } from "../login/session-secret.js";
import { Sessions } from "../login/sessions.js";
import type { DashboardSettings } from "../settings.js";
import { explainingTo } from "./explain.js";
import { guardOf } from "./guard.js";
import { Rights } from "./rights.js";
import { Traffic } from "./traffic.js";

/** Longer than a proxy in front keeps an idle connection, or it would send a request down one that is closing. */
const KEEP_ALIVE_MS = 11 * MINUTE;
/** An action waits ten seconds for the operator. */
const LAST_ANSWERS_MS = 15_000;
const IDLE_CHECK_MS = 100;

export interface Dependencies {
  client: Client;
  archive?: GuardedArchive;
  watchNamespaces: string[];
  log: Logger;
}

export class SharedDashboard {
  /** It does not listen yet. */
  readonly server: Server;
  private readonly feed: Feed;
  private readonly secret: SessionSecret;
  private readonly traffic = new Traffic();
  private readonly closed = new AbortController();

  constructor(settings: DashboardSettings, dependencies: Dependencies) {
    const { client, archive, watchNamespaces, log } = dependencies;
    const source = sourceOf(settings, dependencies);
    this.feed = new Feed(source);
    this.secret = new SessionSecret(client, settings.namespace, log);
    const sessions = new Sessions(this.secret, settings);
    const login = new LoginFlow(settings, sessions, log);
    const rights = new Rights(new Access(client, watchNamespaces), source.explain);
    this.server = createDashboard(
      {
        ...routesOf(source, this.feed),
        "/api/action": { POST: loggedAction(source, this.feed, log) },
        [LOGIN_PATHS.signOut]: { POST: (exchange) => login.signOut(exchange) },
      },
      guardOf({ login, sessions, rights, traffic: this.traffic, archive }),
      source.explain,
    );
    this.server.setTimeout(SILENCE_MS).keepAliveTimeout = KEEP_ALIVE_MS;
  }

  /** Keeps its copies of the jobs and of the sessions' Secret current. */
  async run(): Promise<void> {
    await Promise.all([this.feed.run(), this.secret.run(this.closed.signal)]);
  }

  /** Ends the streams at once, and lets the other answers finish. */
  async close(): Promise<void> {
    this.traffic.endStreams();
    const idleCheck = setInterval(() => this.server.closeIdleConnections(), IDLE_CHECK_MS);
    const deadline = setTimeout(() => this.server.closeAllConnections(), LAST_ANSWERS_MS);
    await once(this.server.close(), "close");
    clearInterval(idleCheck);
    clearTimeout(deadline);
    this.closed.abort();
  }
}

function sourceOf(settings: DashboardSettings, { client, watchNamespaces, log }: Dependencies): Source {
  return {
    client,
    context: settings.clusterName ?? new URL(settings.url).hostname,
    namespaces: watchNamespaces,
    operatorNamespace: () => Promise.resolve(settings.namespace),
    // What each viewer calls this cluster in their kubeconfig is not known.
    flags: [],
    hasActions: settings.actions,
    explain: explainingTo(log),
  };
}

/** The API server's audit log has only the server's account, so this one says who it was. */
function loggedAction(source: Source, feed: Feed, log: Logger): Route {
  return async ({ request }, viewer) => {
    const action = await readAction(request);
    const facts = { user: viewer.user, action: action.action, job: keyOf(action) };
    const result = await carryOut(source, feed, viewer, action).catch((error: unknown) => {
      log.warn({ ...facts, error: source.explain(error) }, "An action was not carried out");
      throw error;
    });
    log.info({ ...facts, result: result.message }, "Carried out an action");
    return result;
  };
}

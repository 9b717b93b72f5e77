// A browser's way from no session to one, and out again.
import type { Logger } from "pino";
import { DAY, MINUTE, SECOND } from "../../core/time.js";
import type { Exchange } from "../../dashboard/http.js";
import { LOGIN_PATHS } from "../../dashboard/views.js";
import { Refusal } from "../../net/refusal.js";
import { Capacity } from "../capacity.js";
import type { DashboardSettings } from "../settings.js";
import { ATTEMPT_COOKIE, cookieNameOf, newAttempt, nextIn, safeNext } from "./attempt.js";
import { personOf } from "./claims.js";
import { Cookies } from "./cookies.js";
import { causesOf, refusalFor } from "./failures.js";
import { sendFailure, sendSignedOut, withNext } from "./pages.js";
import { Provider } from "./provider.js";
import type { Session, Sessions } from "./sessions.js";

const SESSION_COOKIE = "cronward-session";
/** It outlasts the session, so that we can say that this has expired. */
const SESSION_COOKIE_MS = DAY;
const ATTEMPT_MS = 15 * MINUTE;
/** Attempts that are never finished must not fill the browser's request. */
const ATTEMPTS_AT_ONCE = 30;
/** Takes the query of the page to go on to. */
const LOGGED_IN = "/logged-in";

export class LoginFlow {
  /** These need no session. */
  readonly routes: Record<string, { GET: (exchange: Exchange) => unknown }> = {
    [LOGIN_PATHS.login]: this.step(
      ({ searchParams }) => safeNext(searchParams.get("next")),
      (exchange, next) => this.begin(exchange, next),
    ),
    [LOGIN_PATHS.callback]: this.step(
      (url) => nextIn(stateIn(url)),
      (exchange, next) => this.finish(exchange, next),
    ),
    [LOGGED_IN]: this.step(pageWithQueryOf, (exchange, next) => this.confirm(exchange, next)),
    [LOGIN_PATHS.signedOut]: { GET: ({ response }) => sendSignedOut(response) },
  };
  private readonly provider: Provider;
  /** Anyone can make the server call the provider. */
  private readonly calls = new Capacity("logins", { total: 64, share: 1 });

  constructor(
    private readonly settings: DashboardSettings,
    private readonly sessions: Sessions,
    private readonly log: Logger,
  ) {
    this.provider = new Provider(settings);
  }

  /** Refuses with a 401 that says why. */
  sessionOf(exchange: Exchange): Promise<Session> {
    return this.sessions.open(this.cookiesOf(exchange).get(SESSION_COOKIE));
  }

  /** As `sessionOf`, for a page: a browser without a session is sent to log in, and back. */
  sessionOrLogin(exchange: Exchange): Promise<Session | undefined> {
    const next = pageWithQueryOf(exchange.url);
    return this.sessionOf(exchange).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      // By the dashboard's own address, since that is where the provider's answer must find the attempt's cookie.
      if (error.code === 401) redirect(exchange, this.settings.url + withNext(LOGIN_PATHS.login, next));
      else sendFailure(exchange.response, error, next);
      return undefined;
    });
  }

  async signOut(exchange: Exchange): Promise<object> {
    const session = await this.sessionOf(exchange);
    await this.sessions.endAll(session);
    this.cookiesOf(exchange).remove(SESSION_COOKIE);
    this.log.info({ user: session.username }, "Signed out");
    return {};
  }

  private async begin(exchange: Exchange, next: string): Promise<string> {
    const [attempt, cookies] = [newAttempt(next), this.cookiesOf(exchange)];
    const url = await this.provider.urlFor(attempt);
    const surplus = cookies.namesLike(ATTEMPT_COOKIE).at(-ATTEMPTS_AT_ONCE);
    if (surplus) cookies.remove(surplus);
    cookies.set(cookieNameOf(attempt.state), attempt.verifier, ATTEMPT_MS);
    return url;
  }

  private async finish(exchange: Exchange, next: string): Promise<string> {
    const [state, cookies] = [stateIn(exchange.url), this.cookiesOf(exchange)];
    const verifier = cookies.get(cookieNameOf(state));
    if (!verifier) {
      throw new Refusal(
        400,
        `This login was not begun in this browser, has been used already, or took over ${ATTEMPT_MS / MINUTE} minutes. ` +
          "If this keeps happening, allow this site's cookies.",
      );
    }
    const release = this.calls.take(state);
    cookies.remove(cookieNameOf(state));
    const claims = await this.provider.claimsFor({ state, verifier }, exchange.url.search).finally(release);
    const person = personOf(claims, this.settings.oidc);
    cookies.set(SESSION_COOKIE, await this.sessions.begin(person, claims.exp * SECOND), SESSION_COOKIE_MS);
    this.log.info({ user: person.username, groups: person.groups }, "Logged in");
    return LOGGED_IN + next.slice(1);
  }

  /** Without this step, a cookie that does not come back would send the browser round and round. */
  private async confirm(exchange: Exchange, next: string): Promise<string> {
    if (!this.cookiesOf(exchange).get(SESSION_COOKIE)) {
      throw new Refusal(400, "The login's cookie did not come back. Allow this site's cookies, also in any proxy.");
    }
    await this.sessionOf(exchange);
    return next;
  }

  /** @param work Resolves to where the browser goes from here. */
  private step(
    nextOf: (url: URL) => string,
    work: (exchange: Exchange, next: string) => Promise<string>,
  ): { GET: (exchange: Exchange) => Promise<void> } {
    return {
      GET: async (exchange) => {
        const next = nextOf(exchange.url);
        try {
          redirect(exchange, await work(exchange, next));
        } catch (error) {
          this.log.warn({ error: causesOf(error) }, "A login failed");
          sendFailure(exchange.response, refusalFor(error), next);
        }
      },
    };
  }

  private cookiesOf(exchange: Exchange): Cookies {
    return new Cookies(exchange, this.settings.url);
  }
}

function redirect({ response }: Exchange, location: string): void {
  response.writeHead(303, { location }).end();
}

function stateIn({ searchParams }: URL): string {
  return searchParams.get("state") ?? "";
}

function pageWithQueryOf({ search }: URL): string {
  return safeNext(`/${search}`);
}

// The routes of core/archive/reading.ts, and the pod's probe.
import { ROUTES, SERVER } from "../../core/archive/reading.js";
import type { Client } from "../../kube/client.js";
import { Refusal } from "../../net/refusal.js";
import type { User } from "../access.js";
import type { GuardedArchive } from "./guarded.js";
import type { Answer, Route } from "./http.js";
import { Tokens } from "./identity.js";
import { historyQueryOf, logQueryOf } from "./queries.js";

type Routes = Record<string, Route>;

export function routesOf(client: Client, archive: GuardedArchive | undefined): Routes {
  return {
    ...(archive ? routesTo(archive, new Tokens(client)) : withoutArchive()),
    "/healthz": () => Promise.resolve({}),
  };
}

function routesTo(archive: GuardedArchive, tokens: Tokens): Routes {
  function forUsers(query: (user: User, parameters: URLSearchParams) => Promise<Answer>): Route {
    return async ({ headers, parameters, onEnd }) => {
      const user = await tokens.userOf(headers[SERVER.tokenHeader]?.toString());
      // An answer takes memory until the caller has read it.
      onEnd(archive.takePlace(user));
      return query(user, parameters);
    };
  }

  return {
    [ROUTES.verdicts]: forUsers((user, parameters) => archive.verdicts(user, historyQueryOf(parameters))),
    [ROUTES.actions]: forUsers((user, parameters) => archive.actions(user, historyQueryOf(parameters))),
    [ROUTES.gaps]: forUsers((user, parameters) => archive.gaps(user, historyQueryOf(parameters))),
    [ROUTES.log]: forUsers(async (user, parameters) => {
      const found = await archive.log(user, logQueryOf(parameters));
      if ("missing" in found) throw new Refusal(404, found.missing);
      return found.content;
    }),
    [ROUTES.health]: archive.health,
  };
}

/** To the CLI a 404 means that there is no archive, as it does when there is no server. */
function withoutArchive(): Routes {
  const refuse: Route = () =>
    Promise.reject(new Refusal(404, "There is no archive. The chart's archive.existingSecret turns it on."));
  return Object.fromEntries(Object.values(ROUTES).map((path) => [path, refuse]));
}

import { setImmediate } from "node:timers/promises";
import { dayAhead } from "../core/day-ahead.js";
import { carryOut, readAction } from "./actions.js";
import { ASSETS, sendPage } from "./assets.js";
import type { Feed } from "./feed.js";
import type { Routes } from "./http.js";
import { jobRoutes } from "./job/routes.js";
import { sightOf } from "./sight.js";
import type { Source } from "./source.js";
import { streamUpdates, updatesFor } from "./updates.js";
import type { Session } from "./views.js";

export function routesOf(source: Source, feed: Feed): Routes {
  return {
    "/": { GET: sendPage },
    ...ASSETS,
    "/api/session": { GET: (_, { user, csrfToken }): Session => ({ user, csrfToken }) },
    "/api/updates": { GET: ({ response }, viewer) => streamUpdates(response, updatesFor(source, feed, viewer)) },
    "/api/day": {
      GET: async (_, viewer) => dayAhead((await sightOf(feed, viewer)).jobs, feed.watch.now(), setImmediate),
    },
    "/api/action": { POST: async ({ request }, viewer) => carryOut(source, feed, viewer, await readAction(request)) },
    ...jobRoutes(source, feed),
  };
}

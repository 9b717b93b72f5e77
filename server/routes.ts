// The routes of core/archive/reading.ts. Each finds out who asks, reads the query, checks the right, and only then reads.
import type { Logger } from "pino";
import { QueryTimeout, type ArchiveReader } from "../archive/reader.js";
import { Refusal } from "../net/refusal.js";
import { ROUTES, SERVER, type Page } from "../core/archive/reading.js";
import { ArchiveError } from "../core/archive/writing.js";
import type { Client } from "../kube/client.js";
import { Access, RIGHTS } from "./access.js";
import { Capacity } from "./capacity.js";
import { sharedHealth, UNREADABLE } from "./health.js";
import type { Answer, Route } from "./http.js";
import { callerOf, Tokens, type User } from "./identity.js";
import { historyQueryOf, logQueryOf } from "./queries.js";
import { selectedJobs } from "./selection.js";

export interface RouteOptions {
  client: Client;
  reader: ArchiveReader;
  watchNamespaces: string[];
  log: Logger;
}

type Query = (user: User, parameters: URLSearchParams) => Promise<Answer>;

export function routesOf({ client, reader, watchNamespaces, log }: RouteOptions): Record<string, Route> {
  const tokens = new Tokens(client);
  const access = new Access(client, watchNamespaces);
  const queries = new Capacity("queries", { total: 16, share: 4 });

  function forUsers(query: Query): Route {
    return async ({ headers, parameters, onEnd }) => {
      const user = await tokens.userOf(headers[SERVER.tokenHeader]?.toString());
      // An answer takes memory until the caller has read it.
      onEnd(queries.take(callerOf(user)));
      return query(user, parameters).catch((error: unknown) => {
        if (!(error instanceof ArchiveError)) throw error;
        log.warn({ user: user.username, error: error.message }, "A query failed");
        throw error instanceof QueryTimeout
          ? new Refusal(504, "The query reached its time limit. Ask for a shorter range, or for fewer jobs.")
          : new Refusal(503, UNREADABLE);
      });
    };
  }

  function history(kind: "verdicts" | "actions" | "gaps"): Query {
    return async (user, parameters): Promise<Page<unknown>> => {
      const { labelSelector, ...query } = historyQueryOf(parameters);
      const { namespace } = query;
      const scope = await access.scopeOf(user, RIGHTS.history, namespace);
      if (!scope) return { items: [] };
      const jobs = labelSelector
        ? await selectedJobs(client, watchNamespaces, { namespace, labelSelector })
        : undefined;
      return jobs?.length === 0 ? { items: [] } : reader[kind]({ ...query, ...scope, jobs });
    };
  }

  const runLog: Query = async (user, parameters) => {
    const query = logQueryOf(parameters);
    const scope = await access.scopeOf(user, RIGHTS.logs, query.namespace);
    if (!scope) throw new Refusal(404, `There is no namespace ${query.namespace}.`);
    const found = await reader.log({ ...query, ...scope });
    if ("missing" in found) throw new Refusal(404, found.missing);
    return found.content;
  };

  return {
    [ROUTES.verdicts]: forUsers(history("verdicts")),
    [ROUTES.actions]: forUsers(history("actions")),
    [ROUTES.gaps]: forUsers(history("gaps")),
    [ROUTES.log]: forUsers(runLog),
    [ROUTES.health]: sharedHealth(() => reader.check(), log),
    // For the pod's probes.
    "/healthz": () => Promise.resolve({}),
  };
}

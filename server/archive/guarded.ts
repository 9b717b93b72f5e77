// The archive, as the CLI's routes and the dashboard both read it: the right is checked first, and only then the rows.
import type { Logger } from "pino";
import type { FoundLog } from "../../archive/logs.js";
import { QueryTimeout, type ArchiveReader, type HistoryFilter } from "../../archive/reader.js";
import type { ArchivedAction, ArchivedGap, ArchivedRun, ArchiveHealth } from "../../core/archive/reading.js";
import type { HistoryQuery, LogQuery, Page } from "../../core/archive/reading.js";
import { ArchiveError } from "../../core/archive/writing.js";
import type { Client } from "../../kube/client.js";
import { Refusal } from "../../net/refusal.js";
import { Access, RIGHTS, type User } from "../access.js";
import { Capacity } from "../capacity.js";
import { sharedHealth, UNREADABLE } from "./health.js";
import { selectedJobs } from "./selection.js";

export interface ArchiveOptions {
  client: Client;
  reader: ArchiveReader;
  watchNamespaces: string[];
  log: Logger;
}

export class GuardedArchive {
  readonly health: () => Promise<ArchiveHealth>;
  private readonly access: Access;
  private readonly queries = new Capacity("queries", { total: 16, share: 4 });

  constructor(private readonly options: ArchiveOptions) {
    this.access = new Access(options.client, options.watchNamespaces);
    this.health = sharedHealth(() => options.reader.check(), options.log);
  }

  /** Each query needs a place. Returns the function that gives it back. */
  takePlace({ username }: User): () => void {
    // A tenant can make any number of service accounts, so those count by namespace.
    return this.queries.take(/^system:serviceaccount:[^:]+:/.exec(username)?.[0] ?? username);
  }

  verdicts(user: User, query: HistoryQuery): Promise<Page<ArchivedRun>> {
    return this.history(user, query, (filter) => this.options.reader.verdicts(filter));
  }

  actions(user: User, query: HistoryQuery): Promise<Page<ArchivedAction>> {
    return this.history(user, query, (filter) => this.options.reader.actions(filter));
  }

  gaps(user: User, query: HistoryQuery): Promise<Page<ArchivedGap>> {
    return this.history(user, query, (filter) => this.options.reader.gaps(filter));
  }

  async log(user: User, query: LogQuery): Promise<FoundLog> {
    const scope = await this.access.scopeOf(user, RIGHTS.logs, query.namespace);
    if (!scope) return { missing: `There is no namespace ${query.namespace}.` };
    return this.hidingCause(user, this.options.reader.log({ ...query, ...scope }));
  }

  private async history<Item>(
    user: User,
    { labelSelector, ...query }: HistoryQuery,
    read: (filter: HistoryFilter) => Promise<Page<Item>>,
  ): Promise<Page<Item>> {
    const { client, watchNamespaces } = this.options;
    const { namespace } = query;
    const scope = await this.access.scopeOf(user, RIGHTS.list, namespace);
    if (!scope) return { items: [] };
    const jobs = labelSelector ? await selectedJobs(client, watchNamespaces, { namespace, labelSelector }) : undefined;
    return jobs?.length === 0 ? { items: [] } : this.hidingCause(user, read({ ...query, ...scope, jobs }));
  }

  private hidingCause<T>({ username }: User, reading: Promise<T>): Promise<T> {
    return reading.catch((error: unknown) => {
      if (!(error instanceof ArchiveError)) throw error;
      this.options.log.warn({ user: username, error: error.message }, "A query failed");
      throw error instanceof QueryTimeout
        ? new Refusal(504, "The query reached its time limit. Ask for a shorter range, or for fewer jobs.")
        : new Refusal(503, UNREADABLE);
    });
  }
}

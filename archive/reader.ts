// The server's side of the archive. It changes nothing, so a standby or a user who may only read will do.
import type { ArchivedAction, ArchivedGap, ArchivedRun } from "../core/archive/reading.js";
import type { HistoryQuery, LogQuery, Page } from "../core/archive/reading.js";
import type { Query } from "./connection.js";
import { logOfRun, newestLog, type FoundLog } from "./logs.js";
import { Paging } from "./paging.js";
import { Pool, TIME_LIMIT_MS } from "./pool.js";
import { rangeOf } from "./range.js";
import { ACTION_COLUMNS, GAP_COLUMNS, itemOf, VERDICT_COLUMNS, type Row } from "./rows.js";
import { requireSchema } from "./schema.js";
import { allOf, inScope, Values, verdictBranches, type Scope } from "./selection.js";

export { QueryTimeout } from "./failures.js";

export type HistoryFilter = Omit<HistoryQuery, "labelSelector"> & Pick<Scope, "namespaceUids" | "jobs">;
export type LogFilter = LogQuery & Pick<Scope, "namespaceUids" | "jobs">;

export interface ReaderSettings {
  clusterName: string;
  secretFolder: string;
  timeLimitMs?: number;
}

const CONNECTIONS = 8;

/** Rejects with an InputError for a bad filter, and otherwise with an ArchiveError. */
export class ArchiveReader {
  private readonly pool: Pool;

  constructor(private readonly settings: ReaderSettings) {
    this.pool = new Pool(settings.secretFolder, CONNECTIONS);
  }

  async verdicts(filter: HistoryFilter): Promise<Page<ArchivedRun>> {
    const [values, paging] = [new Values(), new Paging("scheduled_time", filter)];
    const shared = allOf(inScope(values, this.scopeOf(filter)), paging.conditions(values));
    const verdicts = filter.verdicts?.length ? filter.verdicts : undefined;
    const { ordered, straddling } = verdictBranches(values, rangeOf(filter), verdicts);
    const select = (branch: string): string =>
      `SELECT ${Object.values(VERDICT_COLUMNS).join(", ")} FROM cronward_verdicts WHERE ${allOf(shared, branch)}`;
    const selects = [
      ...ordered.map((branch) => `(${select(branch)} ${paging.orderAndLimit})`),
      // Materialized, or the planner may look for these in the order of time, among all the others.
      ...straddling.map((branch) => `(WITH folded AS MATERIALIZED (${select(branch)}) TABLE folded)`),
    ];
    const sql = `SELECT * FROM (${selects.join(" UNION ALL ")}) AS verdicts ${paging.orderAndLimit}`;
    const rows = await this.read((query) => query<Row>(sql, values.all));
    return paging.pageOf(rows, (row) => itemOf(VERDICT_COLUMNS, row));
  }

  actions(filter: HistoryFilter): Promise<Page<ArchivedAction>> {
    const span = { start: "recorded_at", end: "recorded_at" };
    return this.page("cronward_actions", span, filter, (row) => itemOf(ACTION_COLUMNS, row));
  }

  gaps(filter: HistoryFilter): Promise<Page<ArchivedGap>> {
    const span = { start: "from_time", end: "to_time" };
    return this.page("cronward_gaps", span, filter, (row) => itemOf(GAP_COLUMNS, row));
  }

  log(filter: LogFilter): Promise<FoundLog> {
    const scope = this.scopeOf(filter);
    return this.read((query) => (filter.run ? logOfRun(query, scope, filter.run) : newestLog(query, scope)));
  }

  async check(): Promise<void> {
    await this.read((query) => query("SELECT FROM cronward_verdicts WHERE false"));
  }

  close(): Promise<void> {
    return Promise.resolve(this.pool.close());
  }

  private async page<Item>(
    table: string,
    { start, end }: { start: string; end: string },
    filter: HistoryFilter,
    toItem: (row: Row) => Item,
  ): Promise<Page<Item>> {
    const [values, paging] = [new Values(), new Paging(end, filter)];
    const { since, until } = rangeOf(filter);
    const conditions = allOf(
      inScope(values, this.scopeOf(filter)),
      values.compare(`${end} >=`, since),
      values.compare(`${start} <=`, until),
      paging.conditions(values),
    );
    const sql = `SELECT * FROM ${table} WHERE ${conditions} ${paging.orderAndLimit}`;
    return paging.pageOf(await this.read((query) => query<Row>(sql, values.all)), toItem);
  }

  private scopeOf({ namespace, name, namespaceUids, jobs }: Omit<Scope, "cluster">): Scope {
    return { cluster: this.settings.clusterName, namespace, name, namespaceUids, jobs };
  }

  private read<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const { timeLimitMs = TIME_LIMIT_MS } = this.settings;
    return this.pool.transact(timeLimitMs, (query) => requireSchema(query).then(() => work(query)));
  }
}

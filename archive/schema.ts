// Keeps a release from touching tables of another version than its own.
import { ArchiveError } from "../core/archive/writing.js";
import type { Query } from "./connection.js";
import { MIGRATIONS } from "./migrations.js";

/** The first halves of our advisory locks' keys: "cron" and "crow" in ASCII. */
export const LOCKS = { schema: 0x63726f6e, job: 0x63726f77 } as const;

export class OutdatedSchema extends ArchiveError {}

/** No migration can begin until the transaction ends, so the answer holds for all of it. */
export async function requireSchema(query: Query): Promise<void> {
  const version = await versionOf(query, "pg_advisory_xact_lock_shared");
  if (version === MIGRATIONS.length) return;
  const state = version === 0 ? "do not exist yet" : "are of an earlier release";
  throw new OutdatedSchema(`The archive's tables ${state}. The operator sets them up once it reaches the database.`);
}

export async function migrate(query: Query): Promise<void> {
  const version = await versionOf(query, "pg_advisory_xact_lock");
  if (version === MIGRATIONS.length) return;
  await requireUnicode(query);
  await query(`
    CREATE TABLE IF NOT EXISTS cronward_migrations (
      version integer PRIMARY KEY,
      applied_at timestamptz(0) NOT NULL DEFAULT now()
    )`);
  for (const [index, migration] of MIGRATIONS.slice(version).entries()) {
    await query(`${migration}; INSERT INTO cronward_migrations (version) VALUES (${version + index + 1})`);
  }
}

/** Takes the lock, and gives the tables' version. Throws if they are of a later release. */
async function versionOf(query: Query, lock: string): Promise<number> {
  const [table] = await query<{ isThere: boolean }>(`
    SELECT ${lock}(${LOCKS.schema}, 0);
    SELECT to_regclass('cronward_migrations') IS NOT NULL AS "isThere"`);
  if (!table?.isThere) return 0;
  const [newest] = await query<{ version: number | null }>("SELECT max(version) AS version FROM cronward_migrations");
  const version = newest?.version ?? 0;
  if (version <= MIGRATIONS.length) return version;
  throw new ArchiveError(
    `The archive's tables have version ${version}, from a later release, and this one knows ${MIGRATIONS.length}. ` +
      "Upgrade cronward in this cluster, or give it a database of its own.",
  );
}

/** In another encoding, one character in a message would keep a job's entries out. */
async function requireUnicode(query: Query): Promise<void> {
  const [setting] = await query<{ server_encoding: string }>("SHOW server_encoding");
  const encoding = setting?.server_encoding;
  if (encoding === "UTF8" || encoding === "SQL_ASCII") return;
  throw new ArchiveError(`The archive's database has the encoding ${encoding}. Create it with ENCODING 'UTF8'.`);
}

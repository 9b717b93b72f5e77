// Between the fields of entries and the columns of rows.
import type { ArchivedAction, ArchivedGap, ArchivedRun } from "../core/archive/reading.js";
import { ArchiveError, type ArchivedJob } from "../core/archive/writing.js";
import { attempt, InputError } from "../core/errors.js";
import { archiveSchema, type Entry } from "../core/resource/archive.js";
import { formatTime } from "../core/time.js";
import { readTime } from "../core/written-time.js";

export type Row = Record<string, unknown>;
export type Owner = ArchivedJob & { cluster: string };
export type StoredRun = NonNullable<Entry["run"]>;

/** A field that an item gains must be given a column, or this does not compile. */
type Columns<Item> = Record<keyof Item, string>;

const SHARED = { id: "id", namespace: "namespace", name: "name", timeZone: "time_zone" };

export const VERDICT_COLUMNS: Columns<ArchivedRun> = {
  ...SHARED,
  scheduledTime: "scheduled_time",
  firstScheduledTime: "first_scheduled_time",
  count: "occurrences",
  verdict: "verdict",
  reason: "reason",
  message: "message",
  trigger: "trigger_kind",
  by: "actor",
  movedFrom: "moved_from",
  origin: "origin",
  hasOwnPayload: "has_own_payload",
  jobName: "job_name",
  startTime: "start_time",
  endTime: "end_time",
  exitCode: "exit_code",
  image: "image",
  bundle: "bundle",
  log: "log_state",
  logMessage: "log_message",
};

export const ACTION_COLUMNS: Columns<ArchivedAction> = {
  ...SHARED,
  time: "recorded_at",
  action: "action",
  by: "actor",
  isRefused: "is_refused",
  message: "message",
};

export const GAP_COLUMNS: Columns<ArchivedGap> = {
  ...SHARED,
  cause: "cause",
  from: "from_time",
  to: "to_time",
  verdicts: "verdicts",
  actions: "actions",
};

export function rowOf<Item>(owner: Owner, { id, time }: Entry, columns: Columns<Item>, item: Partial<Item>): Row {
  const { cluster, namespace, namespaceUid, name, uid, timeZone } = owner;
  return {
    ...Object.fromEntries(Object.entries(item).map(([field, value]) => [columns[field as keyof Item], value])),
    cluster,
    id,
    namespace,
    namespace_uid: namespaceUid,
    name,
    uid,
    time_zone: timeZone,
    recorded_at: time,
  };
}

export function itemOf<Item>(columns: Columns<Item>, row: Row): Item {
  const fields = Object.entries<string>(columns).flatMap(([field, column]) => {
    const value = row[column];
    // A single run is stored as one occurrence, so that sum() counts them all.
    if (value === null || (field === "count" && value === 1)) return [];
    if (field === "id") return [[field, (value as string).replaceAll("-", "")]];
    return [[field, value instanceof Date ? formatTime(value.getTime()) : value]];
  });
  return Object.fromEntries(fields) as Item;
}

/** Inserts the rows that `asJson` has put in $1, however many, as `new`. */
export const insertInto = (table: string): string =>
  `INSERT INTO ${table} AS stored SELECT * FROM json_populate_recordset(NULL::${table}, $1) AS new`;

export const asJson = (rows: Row[]): string =>
  JSON.stringify(rows, (_, value: unknown) => (typeof value === "string" ? storable(value) : value));

/** PostgreSQL's text has no NUL and no lone surrogate. */
export const storable = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, "\uFFFD");

/** PostgreSQL would also take "yesterday", or read a time in its own zone. */
export function readInstant(text: string): number | undefined {
  const time = attempt(() => readTime(text));
  return time instanceof InputError || time.form !== "instant" ? undefined : time.asUtc;
}

const entrySchema = archiveSchema.shape.owed.unwrap().element;

/** Anyone who may edit a status can have changed an entry. Gives it with its times as a status has them. */
export function checked(given: Entry): Entry {
  const refuse = (problem: string): never => {
    throw new ArchiveError(`An entry of status.archive.owed cannot be stored: ${problem}. Mend or remove it.`, false);
  };
  const formatTimes = <Part extends object>(part: Part | undefined, ...fields: (keyof Part & string)[]): void => {
    if (!part) return;
    for (const field of fields) {
      const text = part[field];
      if (typeof text !== "string") continue;
      Object.assign(part, { [field]: formatTime(readInstant(text) ?? refuse(`its ${field} is no RFC 3339 time`)) });
    }
  };
  const { data, error } = entrySchema.safeParse(given);
  const entry = data ?? refuse(`its ${error?.issues[0]?.path.join(".") || "form"} is not valid`);
  const { id, run, action, gap, retraction } = entry;
  if (!/^[0-9a-f]{32}$/.test(id)) refuse("its id is not 32 hexadecimal digits");
  if ([run, action, gap, retraction].filter(Boolean).length !== 1) {
    refuse("it must have one of run, action, gap and retraction");
  }
  formatTimes(entry, "time");
  formatTimes(run, "scheduledTime", "firstScheduledTime", "movedFrom", "startTime", "endTime");
  formatTimes(gap, "from", "to");
  formatTimes(retraction, "scheduledTime");
  return entry;
}

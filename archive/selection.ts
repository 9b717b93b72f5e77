// SQL that chooses rows, written so that an index serves it.
import { verdictSchema, type Verdict } from "../core/resource/status.js";
import { storable } from "./rows.js";

export interface Scope {
  cluster: string;
  namespace?: string;
  name?: string;
  namespaceUids?: string[];
  jobs?: { namespace: string; name: string }[];
}

export interface Range {
  since?: string;
  until?: string;
}

/** The values of one statement. */
export class Values {
  readonly all: unknown[] = [];

  /** Gives its placeholder. */
  add(value: string | number | string[] | Buffer): string {
    if (Array.isArray(value)) this.all.push(value.map(storable));
    else this.all.push(typeof value === "string" ? storable(value) : value);
    return `$${this.all.length}`;
  }

  /** A condition, or none without a value. */
  compare(columnAndOperator: string, value: string | undefined): string[] {
    return value === undefined ? [] : [`${columnAndOperator} ${this.add(value)}`];
  }
}

export const allOf = (...conditions: (string | string[])[]): string => conditions.flat().join(" AND ");

export function inScope(values: Values, { cluster, namespace, name, namespaceUids, jobs }: Scope): string {
  const list = (field: "namespace" | "name"): string => `${values.add(jobs?.map((job) => job[field]) ?? [])}::text[]`;
  return allOf(
    values.compare("cluster =", cluster),
    values.compare("namespace =", namespace),
    values.compare("name =", name),
    namespaceUids ? `namespace_uid = ANY (${values.add(namespaceUids)})` : [],
    jobs ? `(namespace, name) IN (SELECT * FROM unnest(${list("namespace")}, ${list("name")}))` : [],
  );
}

/**
 * Conditions that share out the verdicts of which any part is in the range. Each verdict has one, which reads an
 * index in the order of time. The last is for the few folded rows that begin in time and end too late.
 */
export function verdictBranches(
  values: Values,
  { since, until }: Range,
  verdicts: Verdict[] = verdictSchema.options,
): { ordered: string[]; straddling: string[] } {
  const names = [...new Set(verdicts)].map((verdict) => values.add(verdict));
  const start = values.compare("scheduled_time >=", since);
  const end = until === undefined ? [] : [`${values.add(until)}::timestamptz`];
  const endsInTime = end.map((time) => `scheduled_time <= ${time}`);
  return {
    ordered: names.map((name) => allOf(`verdict = ${name}`, start, endsInTime)),
    straddling: end.map((time) =>
      allOf(
        `verdict IN (${names.join(", ")})`,
        `first_scheduled_time IS NOT NULL AND tstzrange(first_scheduled_time, scheduled_time) @> ${time}`,
      ),
    ),
  };
}

/** A subquery for one job's verdicts of which any part is in the range. */
export function verdictsIn(values: Values, job: Scope, range: Range): string {
  const scope = inScope(values, job);
  const { ordered, straddling } = verdictBranches(values, range);
  const selects = [...ordered, ...straddling].map(
    (part) => `SELECT * FROM cronward_verdicts WHERE ${allOf(scope, part)}`,
  );
  return `(${selects.join(" UNION ALL ")}) AS verdicts`;
}

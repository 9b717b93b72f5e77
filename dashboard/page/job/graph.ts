// Lays a chain out as a version history is drawn: a row for each step, and lanes beside them that join it to its parents.
import { groupBy } from "../../../core/group-by.js";

interface Linked {
  name: string;
  after: string[];
}

/** Steps that have the same parents and the same children share a row, so fifty side by side take one lane. */
export interface Row<Step> {
  steps: [Step, ...Step[]];
  lane: number;
}

/** It goes down the lane of the parent's row, and then across to the lane of the child's. Rows are given by index. */
export interface Edge {
  parent: number;
  child: number;
}

export function graphOf<Step extends Linked>(steps: Step[]): { rows: Row<Step>[]; edges: Edge[] } {
  const groups = inOrder(groupsOf(steps));
  const rowOf = new Map(groups.flatMap((group, index) => group.map(({ name }) => [name, index])));
  const edges = groups.flatMap(([{ after }], child) =>
    // The link that closes a cycle leads upwards, and is left to the text.
    [...new Set(after.flatMap((name) => rowOf.get(name) ?? []))]
      .filter((parent) => parent < child)
      .map((parent) => ({ parent, child })),
  );
  const lastChildOf = new Map(edges.map(({ parent, child }) => [parent, child]));
  /** For each lane, the row at which it is free again. */
  const ends: number[] = [];
  const rows = groups.map((steps, index) => {
    const inherited = ends.indexOf(index);
    const lane = inherited >= 0 ? inherited : [...ends, -1].findIndex((end) => end < index);
    ends[lane] = lastChildOf.get(index) ?? index;
    return { steps, lane };
  });
  return { rows, edges };
}

function groupsOf<Step extends Linked>(steps: Step[]): Row<Step>["steps"][] {
  const sorted = steps.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const links = sorted.flatMap(({ name, after }) => after.map((parent) => ({ parent, name })));
  const linksFrom = groupBy(links, ({ parent }) => parent);
  const childrenOf = ({ name }: Step): string[] => (linksFrom.get(name) ?? []).map((link) => link.name);
  return [...groupBy(sorted, (step) => JSON.stringify([step.after.toSorted(), childrenOf(step)])).values()];
}

/** Each comes as soon as all of its parents have. */
function inOrder<Group extends [Linked, ...Linked[]]>(groups: Group[]): Group[] {
  const unplaced = new Set(groups.flat().map(({ name }) => name));
  const isDue = ([{ name, after }]: Group): boolean => unplaced.has(name) && !after.some((one) => unplaced.has(one));
  const placed: Group[] = [];
  function place(group: Group): void {
    placed.push(group);
    for (const { name } of group) unplaced.delete(name);
    for (const other of groups) if (other[0].after.includes(group[0].name) && isDue(other)) place(other);
  }
  // The steps of a cycle are never due.
  for (const group of [...groups.filter(isDue), ...groups]) if (unplaced.has(group[0].name)) place(group);
  return placed;
}

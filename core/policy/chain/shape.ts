// Which jobs a job runs after, and whether they make a chain: one head, no cycle and no missing parent.
import { resourceNameOf } from "../../job-options.js";
import { someOf, truncate } from "../../text.js";

export interface Link {
  name: string;
  spec: { after?: string[] };
}

export type Find<T> = (name: string) => T | undefined;

export interface Fault {
  /** It begins with the field. */
  message: string;
  /** It is this job's `after` that is wrong, and not that of a job further up. */
  isOwn: boolean;
  isOnCycle?: boolean;
}

export interface Place<T> {
  /** Those that exist. */
  parents: T[];
  /** The parents, their parents and so on, nearest first. */
  ancestors: T[];
  /** The job whose occurrences it has: itself, if it has no parents. None while there is a fault. */
  head?: T;
  fault?: Fault;
}

export function parentsOf({ after = [] }: Link["spec"]): string[] {
  return [...new Set(after.map(resourceNameOf))];
}

export function placeInChain<T extends Link>(job: T, find: Find<T>): Place<T> {
  const ways = waysUp(job, find);
  const ancestors = jobsOn(ways, find);
  const parents = parentsOf(job.spec).flatMap((name) => find(name) ?? []);
  const faults = [
    cycleIn(job, ancestors, find),
    missingParentIn(job, ways, find),
    secondHeadIn(job, { parents, ancestors }, ways, find),
  ];
  // Only a fault of its own keeps a job from running, so one further up must not hide it.
  const fault = faults.find((fault) => fault?.isOwn) ?? faults.find((fault) => !!fault);
  return { parents, ancestors, fault, head: fault ? undefined : [job, ...ancestors].find(isHead) };
}

/** The jobs that run after it, directly or not, nearest first. */
export function descendantsOf<T extends Link>(job: T, childrenOf: (name: string) => T[]): T[] {
  const found = new Map([[job.name, job]]);
  for (const name of found.keys()) {
    for (const child of childrenOf(name)) if (!found.has(child.name)) found.set(child.name, child);
  }
  return [...found.values()].slice(1);
}

function isHead({ spec }: Link): boolean {
  return !spec.after;
}

/** For each name above a job, the child by which it is reached soonest. */
type Ways = Map<string, string>;

function waysUp(job: Link, find: Find<Link>): Ways {
  const ways: Ways = new Map(parentsOf(job.spec).map((parent) => [parent, job.name]));
  for (const name of ways.keys()) {
    for (const parent of parentsOf(find(name)?.spec ?? {})) if (!ways.has(parent)) ways.set(parent, name);
  }
  return ways;
}

function jobsOn<T>(ways: Ways, find: Find<T>): T[] {
  return [...ways.keys()].flatMap((name) => find(name) ?? []);
}

function pathTo(name: string, job: Link, ways: Ways): string {
  const path = [name];
  do path.push(ways.get(path.at(-1) ?? "") ?? job.name);
  while (path.at(-1) !== job.name);
  return truncate(path.reverse().join(" after "), 400);
}

function cycleIn(job: Link, ancestors: Link[], find: Find<Link>): Fault | undefined {
  for (const link of tangledAmong([job, ...ancestors])) {
    const ways = waysUp(link, find);
    if (!ways.has(link.name)) continue;
    const message = `after: the chain has a cycle: ${pathTo(link.name, link, ways)}. Remove one of these links.`;
    return { message, isOwn: link.name === job.name, isOnCycle: link.name === job.name };
  }
  return undefined;
}

/** What is left once each job that no other runs after has been taken away, again and again. Only a cycle leaves any. */
function tangledAmong(links: Link[]): Link[] {
  const left = new Map(links.map((link) => [link.name, { link, children: 0 }]));
  const above = ({ spec }: Link): { link: Link; children: number }[] =>
    parentsOf(spec).flatMap((name) => left.get(name) ?? []);
  for (const { link } of left.values()) for (const parent of above(link)) parent.children++;
  const free = [...left.values()].filter(({ children }) => children === 0);
  for (const { link } of free) {
    left.delete(link.name);
    for (const parent of above(link)) if (--parent.children === 0) free.push(parent);
  }
  return [...left.values()].map(({ link }) => link);
}

function missingParentIn(job: Link, ways: Ways, find: Find<Link>): Fault | undefined {
  const missing = [...ways.keys()].find((name) => !find(name));
  if (missing === undefined) return undefined;
  return {
    message: `after: there is no job "${missing}" (${pathTo(missing, job, ways)}). Create it, or correct the name.`,
    isOwn: ways.get(missing) === job.name,
  };
}

function secondHeadIn(job: Link, { parents, ancestors }: Place<Link>, ways: Ways, find: Find<Link>): Fault | undefined {
  const heads = ancestors.filter(isHead);
  if (heads.length < 2) return undefined;
  const paths = someOf(heads.map(({ name }) => pathTo(name, job, ways)));
  // Parents that share a head can be mended without a change to this job.
  const ofParents = parents
    .map((parent) => [parent, ...jobsOn(waysUp(parent, find), find)].filter(isHead).map(({ name }) => name))
    .filter((names) => names.length > 0);
  return {
    message: `after: the chain has ${heads.length} heads (${paths}). Let one keep its schedule, and run the others after it.`,
    isOwn: ofParents.some((one) => ofParents.some((other) => !one.some((name) => other.includes(name)))),
  };
}

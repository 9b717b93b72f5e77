// How many of a pool's runs may go at once, and which goes next.
import type { Spec } from "../resource/spec.js";
import { someOf } from "../text.js";
import type { Outcome } from "./outcomes.js";

export interface PoolMember {
  name: string;
  spec: Pick<Spec, "pool">;
}

/** If the members disagree, the smallest size holds. */
export function sizeOf(members: Pick<PoolMember, "spec">[]): number {
  return members.reduce((least, { spec }) => Math.min(least, spec.pool?.size ?? Infinity), Infinity);
}

/** For the members of one pool. */
export function describeDisagreement(members: PoolMember[]): string | undefined {
  const size = sizeOf(members);
  const smallest = members.filter(({ spec }) => spec.pool?.size === size);
  if (smallest.length === members.length) return undefined;
  const names = someOf(smallest.map(({ name }) => name));
  return `The jobs of the pool ${smallest[0]?.spec.pool?.name} disagree on its size. The smallest holds: ${size}, from ${names}. Give them all one pool.size.`;
}

/** Lower goes first: first come, first served. */
export function rankInPool(name: string, inLineSince: string): string {
  return `${inLineSince} ${name}`;
}

/** For a run that still waits for a slot when its job's next occurrence comes, and is not to be caught up. */
export function poolFull(pool: string): Outcome {
  const message = `The pool ${pool} had no free slot before the next occurrence came. Raise pool.size, or set catchUp.`;
  return { verdict: "Missed", reason: "PoolFull", message };
}

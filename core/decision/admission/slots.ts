// Each slot of a pool is a Lease, taken by compare-and-swap, so two runs that both see it free cannot both start.
// A Lease counts only while its Job may still run, so it cannot leak and need not be given back.
import type { Job, Lease } from "../../kubernetes.js";
import { LABELS, managedLabels } from "../../names.js";
import type { PoolObservation } from "../observation.js";
import type { Write } from "../plan.js";
import { leaseFor, lesseeOf } from "./leases.js";

export interface Slot {
  number: number;
  lease?: Lease;
  /** The Job that has it. */
  job?: Job;
}

const PREFIX = "cronward-pool";

function slotNameOf(pool: string, number: number): string {
  return `${PREFIX}-${pool}-${number}`;
}

/** Our labels can be put on any Lease. It must also have a slot's name. */
function slotNumberOf({ metadata: { name, labels } }: Lease): number | undefined {
  const number = Number(name.slice(name.lastIndexOf("-") + 1));
  return name === slotNameOf(labels?.[LABELS.pool] ?? "", number) ? number : undefined;
}

export function slotsTakenIn({ leases }: PoolObservation): Slot[] {
  return leases.flatMap(({ lease, owner }) => {
    const number = slotNumberOf(lease);
    const job = lesseeOf({ lease, jobs: owner ? [owner] : [] });
    return number !== undefined && job ? { number, lease, job } : [];
  });
}

/** The lowest free slot, after passing over `skipped` free ones. */
export function freeSlotIn({ leases }: PoolObservation, taken: Slot[], skipped: number): Slot {
  let number = skipped;
  for (const slot of taken.toSorted((a, b) => a.number - b.number)) if (slot.number <= number) number++;
  return { number, lease: leases.find(({ lease }) => slotNumberOf(lease) === number)?.lease };
}

export function takeSlot(owner: string, pool: string, { number, lease }: Slot, job: Job): Write {
  const labels = { ...managedLabels(owner), [LABELS.pool]: pool };
  return { kind: "takeLease", replacing: lease, lease: leaseFor(job, slotNameOf(pool, number), labels) };
}

/** Gives up the slots that our Jobs have taken, and are not going to use just now. */
export function releaseSlots(leases: Lease[], jobs: Job[], isNeeded: (lease: Lease) => boolean): Write[] {
  return leases
    .filter((lease) => slotNumberOf(lease) !== undefined && !lease.metadata.deletionTimestamp)
    .filter((lease) => lesseeOf({ lease, jobs }) && !isNeeded(lease))
    .map((lease) => ({ kind: "deleteLease", lease }));
}

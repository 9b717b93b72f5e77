import type { Lease } from "../kube/lease.js";

const LEASE_AGE_LIMIT_MS = 30_000;

/** The operator's pod that leads, going by its Lease. */
export function leaderOf(lease: Lease | undefined, now: number): string | undefined {
  const { holderIdentity, renewTime = "" } = lease?.spec ?? {};
  return holderIdentity && now - Date.parse(renewTime) < LEASE_AGE_LIMIT_MS ? holderIdentity : undefined;
}

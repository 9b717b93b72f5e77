import type { KubeObject } from "./resources.js";

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

/** A Lease takes its times with exactly six decimals. */
export function microTime(time: number): string {
  return new Date(time).toISOString().replace("Z", "000Z");
}

import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, ignoring } from "./api-error.js";
import type { Client } from "./client.js";
import { microTime, type Lease } from "./lease.js";
import { PATHS } from "./resources.js";

export interface ElectionOptions {
  namespace: string;
  name: string;
  identity: string;
  /** What the leader says of itself on the Lease. */
  annotations?: Record<string, string>;
  onTrouble: (error: unknown) => void;
}

// A leader stops acting well before the others may take over. Only local, monotonic time is compared.
const LEASE_MS = 15_000;
const ACT_MS = 10_000;
const RETRY_MS = 2000;

/** Leader election on a Lease, by compare-and-swap. */
export class Election {
  /** Whether the API server has ever answered. */
  connected = false;
  private mayActUntil = 0;
  private seen?: { lease: Lease; at: number };

  constructor(
    private readonly client: Client,
    private readonly options: ElectionOptions,
  ) {}

  /** Checked before each write, so a process that was frozen past its Lease does nothing when it thaws. */
  get leading(): boolean {
    return performance.now() < this.mayActUntil;
  }

  /** Returns once we lead, or the signal aborts. */
  async acquire(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.tryToHold();
      if (this.leading) return;
      await pause(signal);
    }
  }

  /** Returns once we no longer lead, or the signal aborts. */
  async hold(signal: AbortSignal): Promise<void> {
    await pause(signal);
    while (this.leading && !signal.aborted) {
      await this.tryToHold();
      await pause(signal);
    }
  }

  /** Lets a standby take over at once. */
  async release(): Promise<void> {
    const lease = this.seen?.lease;
    if (!this.leading || !lease) return;
    this.mayActUntil = 0;
    await this.write({ ...lease.spec, holderIdentity: "" }, lease).catch(this.options.onTrouble);
  }

  private async tryToHold(): Promise<void> {
    const { namespace, name, identity, onTrouble } = this.options;
    const started = performance.now();
    try {
      const lease = await this.client
        .get<Lease>(PATHS.leases(namespace, name), { silenceMs: RETRY_MS * 2 })
        .catch(ignoring(404));
      this.connected = true;
      if (lease && this.isHeldByAnother(lease)) {
        this.mayActUntil = 0;
        return;
      }
      const now = microTime(Date.now());
      const held = lease?.spec?.holderIdentity === identity;
      const term = held
        ? lease.spec
        : { acquireTime: now, leaseTransitions: (lease?.spec?.leaseTransitions ?? -1) + 1 };
      await this.write(
        { ...term, holderIdentity: identity, leaseDurationSeconds: LEASE_MS / 1000, renewTime: now },
        lease,
      );
      this.mayActUntil = started + ACT_MS;
    } catch (error) {
      if (!hasCode(error, 409)) onTrouble(error);
    }
  }

  private isHeldByAnother(lease: Lease): boolean {
    if (this.seen?.lease.metadata.resourceVersion !== lease.metadata.resourceVersion) {
      this.seen = { lease, at: performance.now() };
    }
    const holder = lease.spec?.holderIdentity;
    return Boolean(holder) && holder !== this.options.identity && performance.now() < this.seen.at + LEASE_MS;
  }

  private async write(spec: Lease["spec"], existing?: Lease): Promise<void> {
    const { namespace, name, annotations } = this.options;
    const metadata = {
      name,
      ...existing?.metadata,
      annotations: { ...existing?.metadata.annotations, ...annotations },
    };
    const options = { body: { metadata, spec }, silenceMs: RETRY_MS * 2 };
    const lease = await (existing
      ? this.client.call<Lease>("PUT", PATHS.leases(namespace, name), options)
      : this.client.call<Lease>("POST", PATHS.leases(namespace), options));
    this.seen = { lease, at: performance.now() };
  }
}

function pause(signal: AbortSignal): Promise<void> {
  return sleep(RETRY_MS, undefined, { signal }).catch(() => {});
}

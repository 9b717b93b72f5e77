import type { Logger } from "pino";
import { calendarPaths, scheduledJobPaths } from "../client/paths.js";
import { messageOf } from "../core/errors.js";
import { LABELS, MANAGED_SELECTOR } from "../core/names.js";
import type { Client, Query } from "../kube/client.js";
import { PATHS, type KubeObject } from "../kube/resources.js";
import type { Store } from "../kube/store.js";
import { Watch } from "../kube/watch.js";
import type { Caches } from "./caches.js";
import type { Settings } from "./settings.js";

export interface WatchParts {
  client: Client;
  caches: Caches;
  settings: Settings;
  log: Logger;
  /** Told the plural of the resource whose watch is about to start again after a failure. */
  onRestart: (resource: string) => void;
}

/** What is observed has no label of ours. Then the caches choose, and only the pods of no Job can be left out here. */
export function selectorsOf({
  installation,
}: Pick<Settings, "installation">): Partial<Record<"cronJobs" | "jobs" | "pods", string>> {
  return installation.mayObserve
    ? { pods: LABELS.jobName }
    : { cronJobs: MANAGED_SELECTOR, jobs: MANAGED_SELECTOR, pods: MANAGED_SELECTOR };
}

/** The watches that fill the caches: one set for the cluster, or one for each named namespace. */
export class Watches {
  private readonly all: { quietMs: number; isRefused: boolean }[] = [];

  constructor(
    private readonly parts: WatchParts,
    private readonly signal: AbortSignal,
  ) {}

  get longestQuietMs(): number {
    return Math.max(0, ...this.all.map(({ quietMs }) => quietMs));
  }

  get isAnyRefused(): boolean {
    return this.all.some(({ isRefused }) => isRefused);
  }

  /** Resolves when the first scope is whole, so that a namespace we may not read holds up no other. */
  async start(): Promise<void> {
    const { caches, settings } = this.parts;
    await this.watch(caches.configMaps, PATHS.configMaps(settings.namespace), "", named(settings.instance));
    await this.watch(caches.sharedCalendars, calendarPaths(settings.namespace), "");
    const scopes = settings.watchNamespaces.length > 0 ? settings.watchNamespaces : [""];
    await Promise.race(scopes.map((scope) => this.fill(scope)));
  }

  private async fill(scope: string): Promise<void> {
    const { caches } = this.parts;
    const selectors = selectorsOf(this.parts.settings);
    // First, so that no other cache is older than a status that an earlier leader wrote.
    await this.watch(caches.scheduledJobs, scheduledJobPaths(scope), scope);
    // Likewise before the Jobs: a Lease whose Job we do not have counts as free.
    await this.watch(caches.leases, PATHS.leases(scope), scope, { labelSelector: MANAGED_SELECTOR });
    // The rest too come one at a time, so that only one page is in memory.
    await this.watch(caches.cronJobs, PATHS.cronJobs(scope), scope, { labelSelector: selectors.cronJobs });
    await this.watch(caches.jobs, PATHS.jobs(scope), scope, { labelSelector: selectors.jobs });
    await this.watch(caches.pods, PATHS.pods(scope), scope, { labelSelector: selectors.pods });
    await this.watch(caches.calendars, calendarPaths(scope), scope);
    await this.watch(caches.serviceAccounts, PATHS.serviceAccounts(scope), scope);
    if (this.parts.settings.archive) await this.watch(caches.quotas.store, PATHS.resourceQuotas(scope), scope);
    await this.watch(caches.namespaces, PATHS.namespaces(), scope, scope ? named(scope) : undefined);
    if (!this.signal.aborted) caches.markWhole(scope);
  }

  private watch<T extends KubeObject>(store: Store<T>, path: string, scope: string, selectors?: Query): Promise<void> {
    const { client, log, onRestart } = this.parts;
    const onTrouble = (error: unknown): void => {
      log.warn({ path, error: messageOf(error) }, "Watch interrupted");
      onRestart(path.slice(path.lastIndexOf("/") + 1));
    };
    const watch = new Watch(client, store, { path, scope, selectors, onTrouble });
    this.all.push(watch);
    return Promise.race([watch.synced, watch.run(this.signal)]);
  }
}

function named(name: string): Query {
  return { fieldSelector: `metadata.name=${name}` };
}

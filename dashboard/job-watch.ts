import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { scheduledJobPaths } from "../client/paths.js";
import { withoutBulk } from "../core/resource/limits.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { hasCode, ignoring } from "../kube/api-error.js";
import { Store } from "../kube/store.js";
import { Watch } from "../kube/watch.js";
import type { Source } from "./source.js";
import type { Trouble, Update } from "./views.js";

const PROBE_MS = 3000;
const PROBE_SILENCE_MS = 5000;
/** A pause between two probes that only a sleeping machine explains. */
const ASLEEP_MS = 30_000;
/** In place of a namespace. */
const ALL = "";

/** Keeps a copy of the cluster's jobs, and knows when that is out of date. */
export class JobWatch {
  readonly jobs = new Store<ScheduledJob>(
    ({ metadata, spec, status }) => ({
      metadata: { ...metadata, managedFields: undefined, annotations: undefined },
      spec: withoutBulk(spec),
      status,
    }),
    ({ metadata }) => (this.namespaces.length > 0 ? metadata.namespace : ALL),
  );
  readonly jobsIn = this.jobs.index(({ metadata }) => metadata.namespace);
  /** Those that are watched. An empty list stands for all. */
  namespaces: string[];
  /** By the namespace whose watch has it. */
  private readonly troubles = new Map<string, Trouble>();
  private clockErrorMs = 0;

  constructor(
    private readonly source: Source,
    private readonly onChange: () => void,
  ) {
    this.namespaces = source.namespaces;
    this.jobs.onChange(onChange);
  }

  /** By the API server's clock. A laptop's that is minutes ahead would make every job look overdue. */
  now(): number {
    return Date.now() - this.clockErrorMs;
  }

  state(): Pick<Update, "scope" | "trouble" | "isLoaded"> {
    const [namespace, another] = this.namespaces;
    const isForced = this.source.namespaces.length === 0;
    return {
      scope: namespace && !another ? { namespace, isForced } : undefined,
      trouble: [...this.troubles.values()][0],
      isLoaded:
        this.scopes().some((scope) => this.hasListed(scope)) && this.scopes().every((scope) => this.isSettled(scope)),
    };
  }

  async run(): Promise<never> {
    for (;;) {
      const attempt = new AbortController();
      await Promise.all([...this.scopes().map((scope) => this.watch(scope, attempt)), this.abortOnSilence(attempt)]);
      // A watch that began during the silence would wait on its dead connection.
      while (!(await this.isAnswering())) await sleep(PROBE_MS);
    }
  }

  private scopes(): string[] {
    return this.namespaces.length > 0 ? this.namespaces : [ALL];
  }

  private hasListed(scope: string): boolean {
    return this.jobs.listedAt(scope) < Infinity;
  }

  /** One namespace that is refused must not keep the others from being shown. */
  private isSettled(scope: string): boolean {
    return this.hasListed(scope) || this.troubles.has(scope);
  }

  private watch(scope: string, attempt: AbortController): Promise<void> {
    const { client, fallbackNamespace } = this.source;
    const watch = new Watch(client, this.jobs, {
      path: scheduledJobPaths(scope || undefined),
      scope,
      onWatching: () => {
        this.troubles.delete(scope);
        this.onChange();
      },
      onTrouble: (error) => {
        if (scope !== ALL || !fallbackNamespace || !hasCode(error, 403)) return this.noteTrouble(scope, error);
        this.jobs.listed([], this.jobs.version());
        this.namespaces = [fallbackNamespace];
        this.troubles.clear();
        attempt.abort();
      },
    });
    return watch.run(attempt.signal);
  }

  /** A dead connection looks like a quiet one for a minute, which is too long to show old verdicts as live. */
  private async abortOnSilence(attempt: AbortController): Promise<void> {
    const { signal } = attempt;
    while (!signal.aborted && (await this.isAnswering())) {
      const probedAt = Date.now();
      await sleep(PROBE_MS, undefined, { signal }).catch(() => {});
      if (Date.now() - probedAt < ASLEEP_MS) continue;
      // The next probe would succeed, on a connection of its own.
      this.noteTroubleEverywhere(new Error("This machine has been asleep."), probedAt - this.clockErrorMs);
      break;
    }
    attempt.abort();
  }

  private async isAnswering(): Promise<boolean> {
    try {
      await this.probe().catch(ignoring(401, 403, 429));
      return true;
    } catch (error) {
      this.noteTroubleEverywhere(error);
      return false;
    }
  }

  private async probe(): Promise<void> {
    const response = await this.source.client.open("GET", "/version", { silenceMs: PROBE_SILENCE_MS });
    const difference = Date.now() - Date.parse(response.headers.date ?? "");
    // Less than this may be the answer's time on its way.
    this.clockErrorMs = Math.abs(difference) > PROBE_SILENCE_MS ? difference : 0;
    await text(response);
  }

  private noteTroubleEverywhere(error: unknown, since?: number): void {
    for (const scope of this.scopes()) this.noteTrouble(scope, error, since);
  }

  private noteTrouble(scope: string, error: unknown, since = this.now()): void {
    // The watch lists again at once.
    if (hasCode(error, 410)) return;
    this.troubles.set(scope, {
      kind: hasCode(error, 401, 403, 404) ? "refused" : "lost",
      message: this.source.explain(error),
      since: this.troubles.get(scope)?.since ?? since,
    });
    this.onChange();
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { API_VERSION, PLURAL } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { hasCode, ignoring } from "../kube/api-error.js";
import { keyOf, pathsOf } from "../kube/resources.js";
import { Store } from "../kube/store.js";
import { Watch } from "../kube/watch.js";
import { summaryOf } from "./job-views.js";
import type { Source } from "./source.js";
import type { JobName, Trouble, Update } from "./views.js";

/** Changes that come together reach the page together. */
const BATCH_MS = 100;
const PROBE_MS = 3000;
const PROBE_SILENCE_MS = 5000;

/** Follows the cluster's jobs, and tells each open page what has changed. */
export class Feed {
  readonly jobs = new Store<ScheduledJob>((job) => ({
    ...job,
    metadata: { ...job.metadata, managedFields: undefined, annotations: undefined },
  }));
  private readonly pages = new Set<(update: Update) => void>();
  private readonly changed = new Map<string, JobName>();
  private batch?: NodeJS.Timeout;
  private trouble?: Trouble;
  private scope: Update["scope"];

  /** @param only The one namespace to show. Without it all are, or else the context's, if the user may see no more. */
  constructor(
    private readonly source: Source,
    private readonly only: { namespace?: string; allNamespaces?: boolean },
  ) {
    this.scope = only.namespace === undefined ? undefined : { namespace: only.namespace, isForced: false };
    this.jobs.onChange((current, previous) => {
      const { namespace = "", name = "" } = (current ?? previous)?.metadata ?? {};
      this.changed.set(keyOf({ namespace, name }), { namespace, name });
      this.announceSoon();
    });
  }

  /** Sends everything, and then each change. Returns how to stop. */
  subscribe(send: (update: Update) => void): () => void {
    send({ ...this.state(), isWhole: true, changed: this.jobs.all().map(summaryOf), removed: [] });
    this.pages.add(send);
    return () => this.pages.delete(send);
  }

  async run(): Promise<never> {
    for (;;) {
      const attempt = new AbortController();
      const watch = new Watch(this.source.client, this.jobs, {
        path: pathsOf(API_VERSION, PLURAL)(this.scope?.namespace),
        onWatching: () => this.setTrouble(undefined),
        onTrouble: (error) => {
          if (!hasCode(error, 403) || this.scope || this.only.allNamespaces) return this.setTrouble(error);
          this.scope = { namespace: this.source.namespace, isForced: true };
          attempt.abort();
        },
      });
      await Promise.all([watch.run(attempt.signal), this.abortOnSilence(attempt)]);
      // A watch that began during the silence would wait on its dead connection.
      while (!(await this.isAnswering())) await sleep(PROBE_MS);
    }
  }

  /** A dead connection looks like a quiet one for a minute, which is too long to show old verdicts as live. */
  private async abortOnSilence(attempt: AbortController): Promise<void> {
    const { signal } = attempt;
    do await sleep(PROBE_MS, undefined, { signal }).catch(() => {});
    while (!signal.aborted && (await this.isAnswering()));
    attempt.abort();
  }

  private async isAnswering(): Promise<boolean> {
    try {
      await this.source.client.get("/version", { silenceMs: PROBE_SILENCE_MS }).catch(ignoring(401, 403, 429));
      return true;
    } catch (error) {
      this.setTrouble(error);
      return false;
    }
  }

  private setTrouble(error: unknown): void {
    if (hasCode(error, 410)) return;
    const isRefusal = hasCode(error, 401, 403, 404);
    const since = this.trouble?.since ?? Date.now();
    this.trouble =
      error === undefined
        ? undefined
        : { kind: isRefusal ? "refused" : "lost", message: this.source.explain(error), since };
    this.announceSoon();
  }

  private state(): Pick<Update, "context" | "scope" | "trouble" | "isLoaded"> {
    return {
      context: this.source.context,
      scope: this.scope,
      trouble: this.trouble,
      isLoaded: this.jobs.listedAt() < Infinity,
    };
  }

  private announceSoon(): void {
    this.batch ??= setTimeout(() => {
      const changes = this.pages.size > 0 ? [...this.changed] : [];
      const update = {
        ...this.state(),
        isWhole: false,
        changed: changes.flatMap(([key]) => this.jobs.get(key) ?? []).map(summaryOf),
        removed: changes.filter(([key]) => !this.jobs.get(key)).map(([, name]) => name),
      };
      this.changed.clear();
      this.batch = undefined;
      for (const send of this.pages) send(update);
    }, BATCH_MS);
  }
}

import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { JobWatch } from "./job-watch.js";
import type { Source } from "./source.js";
import { summaryOf } from "./summary.js";
import { readSurroundings } from "./surroundings.js";
import { HEARTBEAT_MS, type JobSummary, type Surroundings } from "./views.js";

/** Changes that come together reach the page together. */
const BATCH_MS = 200;
const SURROUNDINGS_MS = 10_000;

/** What is known of the cluster. All viewers share it, so a further one costs the API server no watch. */
export class Feed {
  readonly watch: JobWatch;
  surroundings: Surroundings = { pauses: [], blindSpots: [] };
  private readonly summaries = new WeakMap<ScheduledJob, JobSummary>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private batch?: NodeJS.Timeout;

  constructor(private readonly source: Source) {
    this.watch = new JobWatch(source, () => this.announceSoon());
    // So the first viewer need not wait for thousands of them.
    this.watch.jobs.onChange((job) => job && this.summaryOf(job));
  }

  async run(): Promise<void> {
    const heartbeat = setInterval(() => this.announceSoon(), HEARTBEAT_MS - BATCH_MS);
    await Promise.all([this.watch.run(), this.followSurroundings()]).finally(() => clearInterval(heartbeat));
  }

  /** The same object for as long as the job is unchanged. */
  summaryOf(job: ScheduledJob): JobSummary {
    const summary = this.summaries.get(job) ?? summaryOf(job);
    this.summaries.set(job, summary);
    return summary;
  }

  /** Resolves when something has changed, or else at the next heartbeat. */
  async news(): Promise<void> {
    await once(this.events, "news");
  }

  private async followSurroundings(): Promise<never> {
    // Until then it is not known which namespaces are watched.
    while (!this.watch.state().isLoaded) await this.news();
    for (;;) {
      this.surroundings = await readSurroundings(this.source, this.watch.namespaces, this.watch.now());
      this.announceSoon();
      await sleep(SURROUNDINGS_MS);
    }
  }

  private announceSoon(): void {
    this.batch ??= setTimeout(() => {
      this.batch = undefined;
      this.events.emit("news");
    }, BATCH_MS);
  }
}

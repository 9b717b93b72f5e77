import type { Logger } from "pino";
import { isManaged } from "../core/cronjob/managed.js";
import type { Warning } from "../core/decision/observation.js";
import { messageOf } from "../core/errors.js";
import type { CronJob, Job, Pod } from "../core/kubernetes.js";
import { LABELS, MANAGED_SELECTOR } from "../core/names.js";
import { truncate } from "../core/text.js";
import type { Client } from "../kube/client.js";
import { keyOf, PATHS } from "../kube/resources.js";
import type { Caches } from "./caches.js";

const WARNINGS_KEPT_MS = 5000;

type Warnings = ReadonlyMap<string, Warning>;

interface Event {
  involvedObject: { uid?: string };
  reason?: string;
  message?: string;
  lastTimestamp?: string | null;
  eventTime?: string | null;
}

/** Reads from the API server itself, and brings the caches up to date with what it finds. */
export class Lookups {
  private readonly recentWarnings = new Map<string, Promise<Warnings>>();

  constructor(
    private readonly client: Client,
    private readonly caches: Caches,
    private readonly log: Logger,
  ) {}

  async cronJob(namespace: string, name: string): Promise<CronJob | undefined> {
    const cronJob = await this.client.find<CronJob>(PATHS.cronJobs(namespace, name));
    // Only what the watch would also bring may enter a cache, or nothing would ever take it out again.
    if (cronJob && (isManaged(cronJob) || this.caches.mayObserve)) this.caches.cronJobs.read(cronJob);
    return cronJob;
  }

  /** By name, which unlike a list costs the same however many Jobs the namespace has. The CronJob comes with them. */
  async jobs(namespace: string, cronJobName: string, names: string[]): Promise<void> {
    const findJob = async (name: string): Promise<void> => {
      const cached = this.caches.jobs.get(keyOf({ namespace, name }));
      const job = await this.client.find<Job>(PATHS.jobs(namespace, name));
      // `@every` can give a Job the name of one that has just gone. Only the watch can tell how that one ended.
      const isNamesake = cached?.isObserved && cached.metadata.uid !== job?.metadata.uid;
      if (cached && (!job || isNamesake)) this.caches.jobs.deleting(cached);
      if (!job || isNamesake) return;
      if (isManaged(job) || (cached && this.caches.mayObserve)) this.caches.jobs.read(job);
      else if (this.caches.mayObserve && this.caches.jobs.isWanted(job)) await this.takeIn(job);
    };
    await Promise.all([this.cronJob(namespace, cronJobName), ...names.map(findJob)]);
  }

  /** An observed Job that the watch may have passed over, with its pods. It is read again, so that no deletion is missed. */
  private async takeIn({ metadata: { namespace, name } }: Job): Promise<void> {
    await this.caches.jobs.fetch(async () => {
      const job = await this.client.find<Job>(PATHS.jobs(namespace, name));
      return job ? [job] : [];
    });
    const job = this.caches.jobs.get(keyOf({ namespace, name }));
    if (job) await this.pods(job);
  }

  /** Resolves to the UIDs of the cached pods that are gone. They stay cached, since a verdict may rest on them. */
  async pods(job: Job): Promise<string[]> {
    const { namespace, name } = job.metadata;
    const cached = this.caches.podsLabelledFor(job).map(({ metadata }) => metadata.uid);
    const ofJob = `${LABELS.jobName}=${name}`;
    const list = (labelSelector: string): Promise<Pod[]> => this.client.list(PATHS.pods(namespace), { labelSelector });
    const goneFrom = (pods: Pod[]): string[] =>
      cached.filter((uid) => !pods.some(({ metadata }) => metadata.uid === uid));
    if (job.isObserved) return goneFrom(await this.caches.pods.fetch(() => list(ofJob)));

    const pods = await list(`${MANAGED_SELECTOR},${ofJob}`);
    for (const pod of pods) this.caches.pods.read(pod);
    return goneFrom(pods);
  }

  /** The API server reads all of a namespace's events to find any, so its jobs share one answer for a moment. */
  warnings(namespace: string): Promise<Warnings> {
    const known = this.recentWarnings.get(namespace);
    if (known) return known;
    // Events only explain. Without them a run must still get its verdict.
    const warnings = this.listWarnings(namespace).catch((error: unknown): Warnings => {
      this.log.warn({ namespace, error: messageOf(error) }, "Events could not be read");
      return new Map();
    });
    this.recentWarnings.set(namespace, warnings);
    void warnings.then(() => setTimeout(() => this.recentWarnings.delete(namespace), WARNINGS_KEPT_MS).unref());
    return warnings;
  }

  private async listWarnings(namespace: string): Promise<Warnings> {
    const newest = new Map<string, Warning>();
    for await (const { items } of this.client.pages<Event>(PATHS.events(namespace), {
      fieldSelector: "type=Warning",
    })) {
      for (const { involvedObject, reason = "", message = "", lastTimestamp, eventTime } of items) {
        const { uid = "" } = involvedObject;
        const time = Date.parse(lastTimestamp ?? eventTime ?? "") || 0;
        // The controller says this of a Job that it failed to list. It is no cause of anything.
        if (reason === "UnexpectedJob" || time < (newest.get(uid)?.time ?? 0)) continue;
        newest.set(uid, { reason, message: truncate(message), time });
      }
    }
    return newest;
  }
}

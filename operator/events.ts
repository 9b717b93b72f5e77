import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Announcement } from "../core/decision/plan.js";
import { messageOf } from "../core/errors.js";
import { API_VERSION, cronJobName, KIND, MANAGER } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { formatTime } from "../core/time.js";
import type { Client } from "../kube/client.js";
import { keyOf, PATHS } from "../kube/resources.js";

const BACKLOG_LIMIT = 20_000;
const BUSY_RECHECK_MS = 100;
/** An operator that is never idle must still tell of trouble. */
const LONGEST_WAIT_MS = 30_000;
const FLUSH_MS = 2000;

interface Entry extends Announcement {
  about: { namespace: string; name: string; uid: string; resourceVersion: string };
  time: number;
}

/** Logs announcements and makes them Kubernetes events: one at a time, and at most once, as client-go does. */
export class EventRecorder {
  private readonly backlog: Entry[] = [];
  private sending?: Promise<void>;

  constructor(
    private readonly client: Client,
    private readonly log: Logger,
    /** Events wait while this holds, since other writes matter more. */
    private readonly isBusy: () => boolean,
    private readonly onDropped: () => void,
  ) {}

  record({ metadata: { namespace, name, uid, resourceVersion } }: ScheduledJob, announcements: Announcement[]): void {
    for (const announcement of announcements) {
      const { type, reason, message } = announcement;
      this.log[type === "Warning" ? "warn" : "info"]({ scheduledJob: keyOf({ namespace, name }), reason }, message);
      const entry = { ...announcement, about: { namespace, name, uid, resourceVersion }, time: Date.now() };
      if (this.backlog.length < BACKLOG_LIMIT) this.backlog.push(entry);
      else this.drop(entry, "Too many events are waiting");
      this.sending ??= this.sendAll();
    }
  }

  /** A long backlog is not worth holding up a shutdown for. */
  async flush(): Promise<void> {
    await Promise.race([this.sending, sleep(FLUSH_MS)]);
    const dropped = this.backlog.splice(0).length;
    if (dropped > 0) this.log.warn({ dropped }, "Events not recorded before the shutdown");
  }

  private async sendAll(): Promise<void> {
    for (let entry = this.backlog.shift(); entry; entry = this.backlog.shift()) {
      while (this.isBusy() && Date.now() < entry.time + LONGEST_WAIT_MS) await sleep(BUSY_RECHECK_MS);
      await this.send(entry).catch((error) => this.drop(entry, messageOf(error)));
    }
    this.sending = undefined;
  }

  private drop({ about, reason }: Entry, error: string): void {
    this.log.warn({ scheduledJob: keyOf(about), event: reason, error }, "Event not recorded");
    this.onDropped();
  }

  private async send({ about, time, type, reason, message }: Entry): Promise<void> {
    await this.client.create(PATHS.events(about.namespace), {
      metadata: { generateName: `${cronJobName(about.name)}-` },
      involvedObject: { apiVersion: API_VERSION, kind: KIND, ...about },
      source: { component: MANAGER },
      firstTimestamp: formatTime(time),
      lastTimestamp: formatTime(time),
      count: 1,
      type,
      reason,
      message,
    });
  }
}

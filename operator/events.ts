import type { Logger } from "pino";
import type { Announcement } from "../core/decision/plan.js";
import { messageOf } from "../core/errors.js";
import { API_VERSION, cronJobName, KIND, MANAGER } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { formatTime } from "../core/time.js";
import type { Client } from "../kube/client.js";
import { keyOf, PATHS } from "../kube/resources.js";

const BACKLOG_LIMIT = 20_000;

interface Entry extends Announcement {
  about: { namespace: string; name: string; uid: string };
  time: number;
}

/** Logs announcements and makes them Kubernetes events: one at a time, and at most once, as client-go does. */
export class EventRecorder {
  private readonly backlog: Entry[] = [];
  private sending?: Promise<void>;

  constructor(
    private readonly client: Client,
    private readonly log: Logger,
  ) {}

  record({ metadata: { namespace, name, uid } }: ScheduledJob, announcements: Announcement[]): void {
    for (const announcement of announcements) {
      const { type, reason, message } = announcement;
      this.log[type === "Warning" ? "warn" : "info"]({ scheduledJob: keyOf({ namespace, name }), reason }, message);
      if (this.backlog.length >= BACKLOG_LIMIT) continue;
      this.backlog.push({ ...announcement, about: { namespace, name, uid }, time: Date.now() });
      this.sending ??= this.sendAll();
    }
  }

  async flush(): Promise<void> {
    await this.sending;
  }

  private async sendAll(): Promise<void> {
    for (let entry = this.backlog.shift(); entry; entry = this.backlog.shift()) {
      await this.send(entry).catch((error) => this.log.debug({ error: messageOf(error) }, "Event not recorded"));
    }
    this.sending = undefined;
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

import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { PRIORITY, type Priority } from "./priority.js";

const DELAY_MS = 2000;

export type WakeAll = (jobs: ScheduledJob[], priority: Priority) => void;

/** Wakes the jobs that a change concerns less urgently: a little later, and once for a whole burst of changes. */
export class LaterWakes {
  private readonly pending = new Set<string>();

  constructor(private readonly wakeAll: WakeAll) {}

  wake(group: string, jobsThen: () => ScheduledJob[]): void {
    if (this.pending.has(group)) return;
    this.pending.add(group);
    setTimeout(() => {
      this.pending.delete(group);
      this.wakeAll(jobsThen(), PRIORITY.sweep);
    }, DELAY_MS).unref();
  }
}

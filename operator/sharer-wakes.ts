import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { LaterWakes, type WakeAll } from "./later-wakes.js";
import { PRIORITY } from "./priority.js";

/** Only the first in line can take a lock or a slot. A few more stand by, in case it does not. */
const WOKEN_AT_ONCE = 3;

/** Wakes the jobs that share a lock or a pool. Waking hundreds at each change would delay the one whose turn it is. */
export class SharerWakes {
  private readonly later: LaterWakes;

  constructor(
    private readonly sharersOf: (group: string) => ScheduledJob[],
    private readonly lineOf: (sharers: ScheduledJob[]) => ScheduledJob[],
    private readonly wakeAll: WakeAll,
  ) {
    this.later = new LaterWakes(wakeAll);
  }

  /** @param except The job that made the change. */
  wake(group: string | undefined, except?: ScheduledJob): void {
    if (group === undefined) return;
    const sharers = this.sharersOf(group).filter(({ metadata }) => metadata.uid !== except?.metadata.uid);
    if (sharers.length <= WOKEN_AT_ONCE) return this.wakeAll(sharers, PRIORITY.event);
    this.wakeAll(this.lineOf(sharers).slice(0, WOKEN_AT_ONCE), PRIORITY.event);
    this.later.wake(group, () => this.sharersOf(group));
  }
}

// A scheduler's life: its signals, its waiting and its end.
import { setTimeout as sleep } from "node:timers/promises";
import { counted } from "../core/counted.js";
import { MINUTE, SECOND } from "../core/time.js";
import { log } from "../runner/log.js";
import { onSignals, STOP_SIGNALS } from "../runner/signals.js";
import { Courier } from "./delivery/courier.js";
import type { Destinations } from "./delivery/destinations.js";
import { parcelsIn } from "./delivery/round.js";
import type { SchedulerOptions } from "./options.js";
import type { LocalJob } from "./rules/job.js";
import { Scheduler } from "./scheduler.js";
import type { StateDirectory } from "./store/state-directory.js";

/** After a signal, how long notifications get once the runs have ended, and then a slow reader of the output. */
const DELIVERY_GRACE_MS = 10 * SECOND;
const OUTPUT_GRACE_MS = 2 * SECOND;
/** How long a scheduler that is to end tries to store its verdicts. The next one would find the results anyway. */
const STORING_PATIENCE_MS = MINUTE;

export interface LifetimeOptions extends SchedulerOptions {
  /** How long runs get to finish after SIGTERM. */
  stopTimeout?: number;
}

/** Both are called only until the scheduler is closed. */
interface Habits {
  /** Whether to go on although it has no run. */
  staysOn?: () => boolean;
  beforeEachLook?: () => void;
}

export class Lifetime {
  readonly scheduler: Scheduler;

  private readonly courier: Courier;
  private napping = new AbortController();
  /** Once a signal has come: when the runs are told to stop, on the monotonic clock. */
  private stopAt?: number;
  private hasStoppedRuns = false;

  constructor(
    jobs: LocalJob[],
    private readonly directory: StateDirectory,
    destinations: Destinations,
    private readonly options: LifetimeOptions,
  ) {
    this.courier = new Courier(directory, destinations);
    const delivery = { destinations, courier: this.courier };
    this.scheduler = new Scheduler(jobs, directory, delivery, options, () => this.wake());
  }

  /** Takes a first step, and then attends to the scheduler until its runs and their notifications are done. */
  async live({ staysOn, beforeEachLook }: Habits = {}): Promise<void> {
    const { scheduler } = this;
    const stopHandlingSignals = onSignals(STOP_SIGNALS, (signal) => this.onSignal(signal));
    try {
      // A fault at the start is likely one of the setup, and ends the command. A later one may pass.
      await scheduler.step();
      while ((!scheduler.isClosed && staysOn?.()) || this.hasRunsToSeeThrough()) {
        await this.nap();
        if (!scheduler.isClosed) beforeEachLook?.();
        await scheduler.attend();
        this.stopRunsIfDue();
      }
      await this.finishDelivery();
      await scheduler.housekeeping.finish();
    } finally {
      stopHandlingSignals();
    }
    if (scheduler.troubles.hasAny) process.exitCode = 1;
    if (this.stopAt !== undefined) setTimeout(() => process.exit(), OUTPUT_GRACE_MS).unref();
  }

  wake(): void {
    this.napping.abort();
  }

  /** Until the next full second, so that a minute's runs start on time. */
  private async nap(): Promise<void> {
    await sleep(SECOND - (Date.now() % SECOND), undefined, { signal: this.napping.signal }).catch(() => {});
    this.napping = new AbortController();
  }

  private hasRunsToSeeThrough(): boolean {
    const { runs, hasOpenRuns, failingSince = Infinity } = this.scheduler;
    const patience = this.hasStoppedRuns ? 0 : STORING_PATIENCE_MS;
    return runs.hasShims || (hasOpenRuns && performance.now() - failingSince < patience);
  }

  private onSignal(signal: NodeJS.Signals): void {
    // Someone at a terminal does not want to wait.
    const seconds = signal === "SIGINT" || signal === "SIGQUIT" ? 0 : (this.options.stopTimeout ?? 0);
    if (this.stopAt === undefined && seconds > 0 && this.scheduler.hasOpenRuns) {
      log("info", `Nothing more is started. The running jobs have ${seconds} s to finish.`);
    }
    this.stopAt = Math.min(this.stopAt ?? Infinity, performance.now() + seconds * SECOND);
    this.scheduler.isClosed = true;
    this.wake();
  }

  private stopRunsIfDue(): void {
    if (this.stopAt === undefined || this.hasStoppedRuns) return;
    // A shim may outlast its run, while a slow reader takes the output.
    if (performance.now() < this.stopAt && this.scheduler.hasOpenRuns) return;
    this.hasStoppedRuns = true;
    this.scheduler.runs.stop();
  }

  private async finishDelivery(): Promise<void> {
    let signalledMs = 0;
    const watchdog = setInterval(() => {
      if (this.stopAt !== undefined) signalledMs += SECOND;
      if (signalledMs >= DELIVERY_GRACE_MS) this.courier.cutOff();
    }, SECOND);
    await this.courier.finish();
    clearInterval(watchdog);

    const owed = this.courier.hasTried ? parcelsIn(this.directory.read()).length : 0;
    if (owed > 0) log("warn", `Kept for the next scheduler to send: ${counted(owed, "notification")}.`);
  }
}

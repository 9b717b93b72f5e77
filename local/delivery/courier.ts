import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.js";
import { MINUTE, SECOND } from "../../core/time.js";
import { lockPathOf, takeLockAt } from "../../runner/file-lock.js";
import { log } from "../../runner/log.js";
import type { State } from "../rules/state.js";
import type { StateDirectory } from "../store/state-directory.js";
import type { Destinations } from "./destinations.js";
import { parcelsIn, Rounds } from "./round.js";

/** How long a scheduler that is about to end waits for another to finish sending. That one may not know of our mail. */
const TURN_PATIENCE_MS = 10 * SECOND;
const POLL_MS = 100;

/** Mail and each channel have one, so that a dead destination holds up no other. Its times are monotonic. */
interface Lane {
  rounds: Rounds;
  isBusy: boolean;
  /** Something is owed that this process has not tried. */
  hasNews: boolean;
  failures: number;
  retryAt: number;
  /** The destination has asked us to wait. */
  notBefore: number;
}

/** Delivers what the state owes, in the background, and tries again until it has arrived or is refused for good. */
export class Courier {
  private readonly lanes = new Map<string | undefined, Lane>();
  private known = new Set<string>();
  private isCutOff = false;

  constructor(
    private readonly directory: StateDirectory,
    private readonly destinations: Destinations,
  ) {}

  /** Whether anything was owed that it could send. */
  get hasTried(): boolean {
    return this.lanes.size > 0;
  }

  /** Takes on what is new in a state that has been stored. */
  review(state: State): void {
    const owed = parcelsIn(state).map(({ notification }) => notification);
    for (const { id, channel } of owed) {
      const lane = this.known.has(id) ? undefined : this.laneOf(channel);
      if (lane) lane.hasNews = true;
    }
    this.known = new Set(owed.map(({ id }) => id));
    this.attend();
  }

  /** Starts the rounds that are due. Call it every second. */
  attend(): void {
    const now = performance.now();
    for (const [channel, lane] of this.lanes) {
      const isDue = (lane.hasNews || now >= lane.retryAt) && now >= lane.notBefore;
      if (isDue && !lane.isBusy && !this.isCutOff) void this.makeRound(channel, lane);
    }
  }

  /** Resolves once everything has been tried. What is still owed stays in the state. */
  async finish(): Promise<void> {
    const lanes = [...this.lanes.values()];
    let idleMs = 0;
    while (true) {
      for (const lane of lanes) lane.retryAt = Infinity;
      this.attend();
      if (!lanes.some(({ isBusy }) => isBusy)) {
        idleMs += POLL_MS;
        const awaitsTurn = !this.isCutOff && lanes.some(({ hasNews }) => hasNews);
        if (!awaitsTurn || idleMs > TURN_PATIENCE_MS) return;
      }
      await sleep(POLL_MS);
    }
  }

  cutOff(): void {
    this.isCutOff = true;
    this.destinations.close();
  }

  private laneOf(channel: string | undefined): Lane | undefined {
    const sender = !this.lanes.has(channel) && this.destinations.senderFor(channel);
    if (sender) {
      const rounds = new Rounds(this.directory, channel, sender);
      this.lanes.set(channel, { rounds, isBusy: false, hasNews: false, failures: 0, retryAt: Infinity, notBefore: 0 });
    }
    return this.lanes.get(channel);
  }

  private async makeRound(channel: string | undefined, lane: Lane): Promise<void> {
    const retryLater = (): void => {
      lane.retryAt = performance.now() + Math.min(2 ** lane.failures++ * SECOND, MINUTE);
    };
    try {
      // Schedulers that share the state take turns, or each would send everything.
      const key = JSON.stringify({ delivery: channel ?? null });
      const lock = takeLockAt(lockPathOf(this.directory.locks, key), "a scheduler");
      if ("heldBy" in lock) return;
      Object.assign(lane, { isBusy: true, hasNews: false, retryAt: Infinity });
      const failure = await lane.rounds.make(() => this.isCutOff).finally(lock.release);
      lane.notBefore = performance.now() + (failure?.retryAfterMs ?? 0);
      if (failure) retryLater();
      else lane.failures = 0;
    } catch (error) {
      log("error", `Delivery will be tried again: ${messageOf(error)}`);
      lane.hasNews = false;
      retryLater();
    } finally {
      lane.isBusy = false;
    }
  }
}

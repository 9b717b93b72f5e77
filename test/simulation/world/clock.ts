export interface Timer {
  time: number;
  action?: () => void;
  /** It runs the operator's code, so promises settle after it, and a crash cancels it. */
  isOperators: boolean;
}

/** Time that jumps from one timer to the next. Timers that are due together fire in the order they were set. */
export class Clock {
  /** The next to fire is the last. */
  private timers: Timer[] = [];

  constructor(public now: number) {}

  after(delay: number, action: () => void, isOperators = false): Timer {
    const timer = { time: this.now + Math.ceil(delay), action, isOperators };
    const { timers } = this;
    let index = timers.length;
    for (; index > 0 && timers[index - 1].time <= timer.time; index--) timers[index] = timers[index - 1];
    timers[index] = timer;
    return timer;
  }

  cancel(timer: Timer | undefined): void {
    if (timer) timer.action = undefined;
  }

  cancelOperatorsTimers(): void {
    this.timers = this.timers.filter(({ isOperators }) => !isOperators);
  }

  /** Runs for so long, or until the first moment at which `isDone` holds. */
  async run(duration: number, isDone: () => boolean): Promise<void> {
    const end = this.now + duration;
    // From here on we are in a microtask, which is what `settled` needs.
    await undefined;
    await settled();
    while (!isDone()) {
      if (!(this.timers.at(-1)?.time <= end)) return void (this.now = end);
      const { time, action, isOperators } = this.timers.pop();
      if (!action) continue;
      this.now = time;
      action();
      if (isOperators) await settled();
    }
  }
}

/** Node runs a tick that a microtask asks for once no microtask is left. That is far cheaper than setImmediate. */
function settled(): Promise<void> {
  return new Promise(process.nextTick);
}

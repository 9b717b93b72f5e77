// Gives the operator's code the simulated clock and dice. Outside `inSimulatedTime`, everything is as Node made it.
import { syncBuiltinESMExports } from "node:module";
import timersPromises from "node:timers/promises";
import { Dice } from "../dice.js";
import type { Clock, Timer } from "../world/clock.js";

let current: { clock: Clock } | undefined;

export async function inSimulatedTime<T>(clock: Clock, work: () => Promise<T>): Promise<T> {
  if (current) throw new Error("Two simulations cannot play at once");
  current = { clock };
  try {
    return await work();
  } finally {
    current = undefined;
  }
}

class Timeout {
  readonly timer: Timer;

  constructor(action: () => void, delay = 0) {
    // As in Node, no timer is quicker than a millisecond.
    this.timer = current.clock.after(delay >= 1 ? delay : 1, action, true);
  }

  unref(): this {
    return this;
  }
}

function sleep(delay: number, value: unknown, { signal }: { signal?: AbortSignal } = {}): Promise<unknown> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => reject(signal.reason));
    new Timeout(() => resolve(value), delay);
  });
}

function timeoutSignal(delay: number): AbortSignal {
  const controller = new AbortController();
  new Timeout(() => controller.abort(new Error("The operation timed out")), delay);
  return controller.signal;
}

function divert(owner: object, name: string, simulated: (...args) => unknown): void {
  const real = owner[name].bind(owner);
  owner[name] = (...args) => (current ? simulated(...args) : real(...args));
}

const RealDate = Date;
function SimulatedDate(...args: [number?]): Date {
  return args.length === 0 && current ? new RealDate(current.clock.now) : new RealDate(...args);
}
const { prototype, now, parse, UTC } = RealDate;
globalThis.Date = Object.assign(SimulatedDate, { prototype, now, parse, UTC }) as DateConstructor;

divert(Date, "now", () => current.clock.now);
divert(performance, "now", () => current.clock.now);
// By the time alone: a library that draws a number only at its first use must not change the draws after it.
divert(Math, "random", () => new Dice(current.clock.now).roll());
divert(globalThis, "setTimeout", (action, delay, ...args) => new Timeout(() => action(...args), delay));
divert(globalThis, "clearTimeout", (timeout) => current.clock.cancel(timeout?.timer));
divert(timersPromises, "setTimeout", sleep);
divert(AbortSignal, "timeout", timeoutSignal);
syncBuiltinESMExports();

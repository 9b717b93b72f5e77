import { setTimeout as sleep } from "node:timers/promises";
import { withProgress } from "../progress.js";

/** Resolves to the probe's first truthy result, or to `undefined` when the time is up. */
export async function poll<T>(seconds: number, probe: () => Promise<T>): Promise<T | undefined> {
  const deadline = performance.now() + seconds * 1000;
  for (let pause = 100; ; pause = Math.min(2 * pause, 1000)) {
    const result = await probe();
    if (result) return result;
    if (performance.now() > deadline) return undefined;
    await sleep(pause);
  }
}

/** Polls, and shows what for. */
export function waitFor<T>(what: string, seconds: number, probe: () => Promise<T>): Promise<T | undefined> {
  return withProgress(`Waiting for ${what}`, () => poll(seconds, probe));
}

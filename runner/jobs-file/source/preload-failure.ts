// A throw in the preload would end the process before run-job can report it. The two are separate bundles.
const KEY = Symbol.for("cronward.preloadFailure");

export function keepPreloadFailure(error: unknown): void {
  Reflect.set(globalThis, KEY, error);
}

export function throwPreloadFailure(): void {
  if (KEY in globalThis) throw Reflect.get(globalThis, KEY);
}

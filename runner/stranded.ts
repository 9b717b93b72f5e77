/**
 * Settles as the user's promise does, and rejects where Node would exit without settling it: on an error that nothing
 * catches, or once the event loop has nothing left to wait for.
 */
export async function unlessStranded<T>(work: Promise<T>): Promise<T> {
  let fail!: (error: unknown) => void;
  const stranded = new Promise<never>((_resolve, reject) => (fail = reject));
  const onDrained = (): void => fail(new Error("It awaits a promise that nothing is left to settle"));
  process.on("uncaughtException", fail).on("beforeExit", onDrained);
  try {
    // Node reports a rejection that nothing handles only at the end of the turn.
    return await Promise.race([work.finally(() => new Promise(setImmediate)), stranded]);
  } finally {
    process.off("uncaughtException", fail).off("beforeExit", onDrained);
  }
}

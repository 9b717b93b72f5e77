/** Sleeps without the event loop, which no longer turns once a job has called process.exit(). */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

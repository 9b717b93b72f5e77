// Node makes process.stdout and process.stderr on first use, and that takes a fifth as long as its own start.
// So we write to the file descriptor for as long as nobody has asked for the stream.
import { fstatSync, writeSync } from "node:fs";

const STDERR = 2;
const inUse = new Map<"stdout" | "stderr", NodeJS.WriteStream>();

/** Call this before anything else can use the streams. */
export function watchStandardStreams(): void {
  for (const name of ["stdout", "stderr"] as const) {
    const original = Object.getOwnPropertyDescriptor(process, name)!;
    Object.defineProperty(process, name, {
      get() {
        Object.defineProperty(process, name, original);
        // A reader of the output that has gone away must not cost the run its supervisor.
        const stream = process[name].on("error", () => {});
        inUse.set(name, stream);
        return stream;
      },
    });
  }
}

export function stderrIsTerminal(): boolean {
  return fstatSync(STDERR).isCharacterDevice() && process.stderr.isTTY;
}

export function writeToStderr(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    if (!inUse.has("stderr")) written = writeSync(STDERR, bytes);
  } catch {
    // The pipe is full or closed, and the stream copes with both.
  }
  if (written < bytes.length) process.stderr.write(bytes.subarray(written));
}

/** Exits whatever handles a job has left open, but not before a slow reader has got all of the output. */
export async function exitWhenFlushed(exitCode: number): Promise<never> {
  for (const stream of inUse.values()) {
    if (stream.writableLength > 0) await new Promise((resolve) => stream.write("", resolve));
  }
  process.exit(exitCode);
}

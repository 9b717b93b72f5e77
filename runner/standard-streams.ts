// Node queues what a full pipe does not take. The queue has no bound, and process.exit() drops it. So run-job waits for
// its reader, as most programs do. A scheduler must not wait, and keeps Node's queue.
import { fstatSync, writeSync } from "node:fs";
import { pause } from "./pause.js";

const DESCRIPTORS = { stdout: 1, stderr: 2 } as const;
const RETRY_MS = 1;

type StreamName = keyof typeof DESCRIPTORS;

const inUse = new Map<StreamName, NodeJS.WriteStream>();
/** Set while writes wait for the reader. */
let onLostOutput: ((name: StreamName, error: Error) => void) | undefined;

/** Keeps a reader that has gone, or a full disk, from ending this process. Call it before the streams are used. */
function watchStandardStreams(): void {
  for (const name of ["stdout", "stderr"] as const) {
    // Node makes each stream on first use, and that takes a fifth as long as its own start.
    const original = Object.getOwnPropertyDescriptor(process, name)!;
    Object.defineProperty(process, name, {
      get() {
        Object.defineProperty(process, name, original);
        return streamOf(name);
      },
    });
  }
}

/** From now on, a write returns once the reader has room for it, and never fails. `onLost` hears of the first that did. */
export function makeStandardStreamsBlock(onLost: (name: StreamName, error: Error) => void): void {
  onLostOutput = (name, error) => {
    onLostOutput = () => {};
    onLost(name, error);
  };
  watchStandardStreams();
}

export function stderrIsTerminal(): boolean {
  return fstatSync(DESCRIPTORS.stderr).isCharacterDevice() && process.stderr.isTTY;
}

export function writeToStderr(text: string): void {
  if (onLostOutput) writeFully("stderr", Buffer.from(text));
  else streamOf("stderr").write(text);
}

/** Exits whatever handles are open, but not before a slow reader has got all of the output. */
export async function exitWhenFlushed(exitCode: number): Promise<never> {
  for (const stream of inUse.values()) {
    uncork(stream);
    if (stream.writableLength > 0) await new Promise((resolve) => stream.write("", resolve));
  }
  process.exit(exitCode);
}

function streamOf(name: StreamName): NodeJS.WriteStream {
  const stream = process[name];
  if (inUse.has(name)) return stream;
  inUse.set(name, stream);
  // There is nowhere left to report it.
  stream.on("error", () => {});
  if (onLostOutput) makeBlocking(name, stream);
  return stream;
}

function makeBlocking(name: StreamName, stream: NodeJS.WriteStream): void {
  // Node has just made the descriptor non-blocking, also for the processes that share it.
  (stream as { _handle?: { setBlocking?(blocking: boolean): void } })._handle?.setBlocking?.(true);
  stream._writev = undefined;
  stream._write = (chunk: string | Buffer, encoding, done) => {
    writeFully(name, typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
    done();
  };
  process.once("exit", () => uncork(stream));
}

function uncork(stream: NodeJS.WriteStream): void {
  while (stream.writableCorked > 0) stream.uncork();
}

function writeFully(name: StreamName, bytes: Buffer): void {
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(DESCRIPTORS[name], bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return onLostOutput?.(name, error as Error);
      // Any process that shares the descriptor can make it non-blocking again.
      pause(RETRY_MS);
    }
  }
}

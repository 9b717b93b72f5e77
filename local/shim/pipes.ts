// Node's "pipe" is a socket, which Linux cannot open again: `echo failed > /dev/stderr` would fail. Cron and pods give real pipes.
import { execFile, spawn } from "node:child_process";
import { constants, fchmodSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Pipe {
  name: "stdout" | "stderr";
  reader: Socket;
  /** The descriptor for the child. Close it once that has started. */
  writer: number;
}

/** They leave nothing in the folder. */
export async function openPipes(folder: string): Promise<Pipe[]> {
  await promisify(execFile)("/bin/sh", ["-c", "command -p mkfifo -m 600 stdout stderr"], { cwd: folder });
  return (["stdout", "stderr"] as const).map((name) => {
    const path = join(folder, name);
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    rmSync(path);
    // For a command that has changed to another user. Without a name, only those who have the pipe can open it.
    fchmodSync(writer, 0o622);
    return { name, reader: new Socket({ fd, readable: true, writable: false }), writer };
  });
}

/** A daemon that the run has left may still write, and would die of a pipe that nobody reads. */
export function abandon({ reader }: Pipe, onError: (error: Error) => void): void {
  if (!reader.readableEnded && !reader.destroyed) {
    const sink = spawn("/bin/cat", [], { stdio: [reader, "ignore", "ignore"], detached: true, cwd: "/", env: {} });
    sink.on("error", onError).unref();
  }
  reader.destroy();
}

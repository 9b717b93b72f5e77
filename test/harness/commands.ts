// Running other programs.
import { spawn, type ChildProcess, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";

export type Command = readonly string[];
export type CommandOptions = Pick<SpawnOptions, "cwd" | "env">;

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a command on our own terminal, and gives its exit code. */
export function runAttached([program = "", ...args]: Command, options: CommandOptions = {}): Promise<number> {
  return supervise(spawn(program, args, { ...options, stdio: "inherit" }));
}

/** Runs a command quietly, and gives its standard output. If it fails, the error holds all that it printed. */
export async function run([program = "", ...args]: Command, options: CommandOptions = {}): Promise<string> {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const [code, stdout, stderr] = await Promise.all([supervise(child), text(child.stdout), text(child.stderr)]);
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`.trim());
  return stdout.trim();
}

export function succeeds(command: Command): Promise<boolean> {
  return run(command).then(
    () => true,
    () => false,
  );
}

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((directory) => existsSync(join(directory, program)));
}

/** What a shell reports for a process that the signal ended. */
export function exitCodeFor(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** Standard output belongs to the commands that we run. */
export function report(progress: string): void {
  console.error(progress);
}

const children = new Set<ChildProcess>();

function forward(signal: NodeJS.Signals): void {
  for (const child of children) child.kill(signal);
}

/** Waits for a child's exit code. Meanwhile a signal that would end us goes to it, so that it is never orphaned. */
async function supervise(child: ChildProcess): Promise<number> {
  if (children.size === 0) for (const signal of STOP_SIGNALS) process.on(signal, forward);
  children.add(child);
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? exitCodeFor(signal);
  } finally {
    children.delete(child);
    if (children.size === 0) for (const signal of STOP_SIGNALS) process.off(signal, forward);
  }
}

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { guardGroup, type DismissGuard } from "./guard.js";
import { runsInPod } from "./in-pod.js";
import { endedBy, EXIT_CODE, type Exit, type Outcome } from "./outcome.js";
import { watchPeakMemory } from "./peak-memory.js";
import { ProcessGroup } from "./process-group.js";
import { ABORT_SIGNAL, onSignals, STOP_SIGNALS, wasToldToStop } from "./signals.js";

const FORWARDED_SIGNALS = [...STOP_SIGNALS, "SIGUSR1", "SIGUSR2", "SIGWINCH", ABORT_SIGNAL] as const;

/** Runs a command on run-job's own standard streams, and returns once its whole process group has gone. */
export async function runCommand(program: string, args: string[]): Promise<Outcome> {
  let group: ProcessGroup | undefined;
  let dismissGuard: DismissGuard | undefined;
  // Listen first, so that there is no moment at which a signal ends run-job and leaves the command running.
  const stopForwarding = onSignals(FORWARDED_SIGNALS, (signal) =>
    group?.signal(signal === ABORT_SIGNAL ? "SIGKILL" : signal),
  );
  try {
    // `detached` makes the command the leader of a new process group.
    const child = spawn(program, args, { stdio: "inherit", detached: true });
    if (child.pid !== undefined) {
      group = new ProcessGroup(child.pid);
      // In a pod, the kubelet ends what a killed run-job leaves.
      if (!runsInPod()) dismissGuard = guardGroup(child.pid);
    }
    const outcome = await outcomeOf(child);
    return { ...outcome, leftovers: await group?.clear() };
  } catch (error) {
    return failedToStart(program, error as NodeJS.ErrnoException);
  } finally {
    await dismissGuard?.();
    stopForwarding();
  }
}

/** Rejects if the command could not be started. */
async function outcomeOf(child: ChildProcess): Promise<Outcome> {
  await once(child, "spawn");
  const memory = watchPeakMemory(child.pid!);
  const [exitCode, signal] = (await once(child, "exit")) as Exit;
  return {
    ...(signal === null ? { exitCode } : endedBy(signal)),
    stopped: wasToldToStop(),
    peakMemoryBytes: memory.stop(),
  };
}

function failedToStart(program: string, { code }: NodeJS.ErrnoException): Outcome {
  // The rest of a line of shell may hold a secret that Kubernetes has filled in.
  const shown = program.replace(/\s.*/s, " …");
  if (code === "ENOENT" || code === "ENOTDIR") {
    const hint = /\s/.test(program) ? '; to run a line of shell, use ["sh", "-c", LINE]' : "";
    return { exitCode: EXIT_CODE.notFound, error: `Command not found: ${shown}${hint}` };
  }
  return { exitCode: EXIT_CODE.notExecutable, error: `Command cannot be executed (${code}): ${shown}` };
}

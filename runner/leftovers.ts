// A leftover is a process that is still there when the job or the command that started it has ended.
import { log } from "./log.js";
import { argumentsOf, type LivingProcess } from "./process-tree.js";

const PROGRAMS_SHOWN = 10;

/** tsx keeps a compiler running for a job's source. That one is ours, and no news to the user. */
export function isWorthReporting({ pid, program }: LivingProcess): boolean {
  return !(program === "esbuild" && argumentsOf(pid)[1]?.startsWith("--service="));
}

/** Names only programs: arguments may hold a secret. Without a list, it says only that there were some. */
export function logLeftovers(leftovers: LivingProcess[] | undefined, signal: "SIGTERM" | "SIGKILL"): void {
  if (leftovers?.length === 0) return;
  log("warn", `${signal === "SIGKILL" ? "Killed" : "Ended"} leftover processes`, {
    count: leftovers?.length,
    programs: leftovers && [...new Set(leftovers.map(({ program }) => program))].sort().slice(0, PROGRAMS_SHOWN),
  });
}

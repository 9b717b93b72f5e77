// How run-job is called for a run: the part that the kubelet plays on a cluster.
import { expand } from "../../core/expansion.js";
import { HTTP_JOB, LOCAL_ENVIRONMENT, RUN_ENVIRONMENT } from "../../core/runner-contract.js";
import { scriptCommand } from "../../core/script.js";
import { formatTime } from "../../core/time.js";
import type { Start } from "./books.js";
import { isCode } from "./job.js";
import { runIdOf } from "./run-id.js";

type Variables = Record<string, string | undefined>;

export interface Paths {
  jobsFile: string;
  stateDirectory: string;
  /** Where the job's script is saved, if it has one. */
  script: string;
}

/** @param inherited The scheduler's environment. */
export function invocationOf(start: Start, paths: Paths, inherited: Variables): { args: string[]; env: Variables } {
  const { name, options } = start.job;
  const own = variablesOf(start, inherited);
  const env: Variables = { ...inherited, ...Object.fromEntries(own), [LOCAL_ENVIRONMENT.lockedJob]: start.job.id };
  // It may hold a password, and a crontab's line may run as another user.
  if (!isCode(start.job)) env.SMTP_URL = own.get("SMTP_URL");
  if (isCode(start.job)) return { args: [name, "--jobs", paths.jobsFile, "--state-dir", paths.stateDirectory], env };
  if (options.job === HTTP_JOB) return { args: [HTTP_JOB], env };

  const expanded = (words: string[] = []): string[] => words.map((word) => expand(word, own));
  const command = options.script ? scriptCommand(options.script, paths.script) : expanded(options.command);
  return { args: ["--", ...command, ...expanded(options.args)], env };
}

/** Ours come first, so that the user's can refer to them. */
function variablesOf({ job, run }: Start, inherited: Variables): Map<string, string | undefined> {
  const { payload, tenant, env = [] } = job.options;
  // Code finds its payload and its tenant in the jobs file, as that is when it runs.
  const variables = new Map<string, string | undefined>([
    [RUN_ENVIRONMENT.name, job.id],
    [RUN_ENVIRONMENT.runId, runIdOf(job.id, run)],
    [RUN_ENVIRONMENT.scheduledTime, formatTime(run.scheduledTime)],
    [RUN_ENVIRONMENT.tenant, isCode(job) ? undefined : tenant],
    [RUN_ENVIRONMENT.payload, run.payload ?? (isCode(job) ? undefined : JSON.stringify(payload))],
  ]);
  for (const { name, value = "", valueFrom } of env) {
    if (valueFrom) variables.set(name, inherited[name]);
    else variables.set(name, isCode(job) ? value : expand(value, variables));
  }
  return variables;
}

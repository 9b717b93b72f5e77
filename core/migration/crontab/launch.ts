// The command and the environment that start a crontab's line as cron would.
import { unexpanded } from "../../expansion.js";
import type { EnvVar } from "../../kubernetes.js";
import { isShell } from "../../shells.js";
import type { Variables } from "./variables.js";
import type { Entry } from "./line.js";
import type { SimpleCommand } from "./shell-commands.js";
import type { Warn } from "../warn.js";

const DEFAULT_SHELL = "/bin/sh";

/** Cron's own is the first two. Many systems add the others, which come last so that they hide nothing. */
const DEFAULT_PATH = "/usr/bin:/bin:/usr/local/bin:/usr/sbin:/sbin";

/** By its full path, as the job's PATH may lack /sbin. It refuses to run for anyone but root. */
const RUNUSER = "/sbin/runuser";

export interface Launch {
  entry: Entry;
  commands: SimpleCommand[];
  variables: Variables;
}

interface Process {
  command: string[];
  env: EnvVar[];
}

export function shellOf(variables: Variables): string {
  return variables.get("SHELL") || DEFAULT_SHELL;
}

export function localLaunch(launch: Launch, warn: Warn): Process {
  const { entry, variables } = launch;
  const env = new Map([["SHELL", DEFAULT_SHELL], ["PATH", DEFAULT_PATH], ...variables]);
  warn(
    "command",
    "beside env it has the scheduler's variables, umask and limits, and not /etc/environment. A process that it leaves behind is ended, unless setsid started it.",
    "Note",
  );
  if (!variables.has("PATH"))
    warn("PATH", `it was unset, and is ${DEFAULT_PATH}. Change it if your cron has another.`, "Note");
  if (!entry.user) {
    warn(
      "user",
      "it runs as the scheduler's, and starts in that home folder. Start the scheduler as the crontab's owner.",
      "Note",
    );
    return escaped(shellCommand(launch, "cd ~ || exit; ", warn), env);
  }

  warn("user", "runuser starts it as the line's user, so the scheduler must run as root. Otherwise each run fails.");
  // Runuser sets HOME.
  const home = variables.has("HOME") ? ["/usr/bin/env", `HOME=${variables.get("HOME")}`] : [];
  // Debian's cron runs a job whose user has no home folder, such as nobody.
  const command = shellCommand(launch, "cd ~ 2>/dev/null || cd /; ", warn);
  return escaped([RUNUSER, "-u", entry.user, "--", ...home, ...command], env);
}

/** `timeZone` is the machine's, if it is known. */
export function podLaunch(launch: Launch, timeZone: string | undefined, warn: Warn): Process {
  const isMentioned = (name: string): boolean => new RegExp(`\\$\\{?${name}\\b`).test(launch.entry.command);
  const env = new Map(
    [...launch.variables].filter(([name]) => !["MAILTO", "CRON_TZ"].includes(name) || isMentioned(name)),
  );
  if (!env.has("SHELL") && isMentioned("SHELL")) env.set("SHELL", DEFAULT_SHELL);
  if (!env.has("TZ") && timeZone && timeZone !== "UTC") env.set("TZ", timeZone);
  return escaped(shellCommand(launch, "", warn), env);
}

/** `setUp` is sh that goes before the line's own command. */
function shellCommand({ entry: { command, input }, commands, variables }: Launch, setUp: string, warn: Warn): string[] {
  const shell = shellOf(variables);
  const isPosix = isShell(shell);
  const script = isPosix ? `${waitingForBackground(commands, warn)}${command}` : command;
  const outer = isPosix ? shell : DEFAULT_SHELL;
  if (input !== undefined) return [outer, "-c", `${setUp}printf %s "$1" | "$0" -c "$2"`, shell, input, script];
  if (isPosix || !setUp) return [shell, "-c", `${setUp}${script}`];
  return [outer, "-c", `${setUp}exec "$0" -c "$1"`, shell, script];
}

/** Cron lets a process outlive its command. A run ends all of its own, so it has to wait for them. */
function waitingForBackground(commands: SimpleCommand[], warn: Warn): string {
  const runs = (name: string): boolean => commands.some(({ programs }) => programs.includes(name));
  const started = commands.filter(({ background }) => background);
  warnOfRedirections(started, warn);
  if (started.length === 0 || runs("wait")) return "";
  // The shell could end before setsid has left the run's process group.
  if (started.every(({ programs }) => programs.includes("setsid"))) return "trap 'sleep 1' EXIT; ";
  const isReplaced = commands.some(({ programs, background }) => programs.includes("exec") && !background);
  const isOutOfReach = ({ isNested }: SimpleCommand): boolean => isNested || isReplaced || runs("disown");
  const meant = started.filter(({ background }) => background === "&");
  const daemons = "Make a service of what should stay.";
  if (meant.some(isOutOfReach))
    warn("command", `what it starts with & is ended with the run. Put wait after it. ${daemons}`);
  else if (meant.length > 0) warn("command", `the run now lasts until what it starts with & has ended. ${daemons}`);
  return started.every(isOutOfReach) ? "" : "trap wait EXIT; ";
}

function warnOfRedirections(started: SimpleCommand[], warn: Warn): void {
  const misread = started.filter(({ background }) => background === "&>");
  if (misread.length === 0) return;
  const outcome = misread.some(({ isNested }) => isNested)
    ? "In a nested shell the run cannot wait for it, so it is ended early and its exit code is lost."
    : "The run waits for it, but its exit code is lost, so a failure counts as a success.";
  warn(
    "command",
    `dash, which is sh on Debian and Ubuntu, reads &> as & and >, and starts the command in the background. ${outcome} Write >file 2>&1, or >>file 2>&1 for &>>.`,
  );
}

function escaped(command: string[], env: Variables): Process {
  return {
    command: command.map(unexpanded),
    env: [...env].map(([name, value]) => ({ name, value: unexpanded(value) })),
  };
}

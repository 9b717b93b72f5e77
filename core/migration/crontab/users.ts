// Nothing in a crontab says whether it has a user column. These are the signs that --system is missing, or wrong.
import { InputError } from "../../errors.js";
import type { Entry } from "./line.js";
import { isInterpreter, WRAPPERS } from "./shell-commands.js";
import type { Warn } from "../warn.js";

const USER_NAME = /^[A-Za-z_][\w.@-]*\$?$/;

/** Users that are no program's name. */
const USERS = /^(root|www|www-data|wwwrun|apache|nobody|ubuntu|debian|centos|ec2-user|pi|vagrant|postgres|munin)$/;

/** Names that are a user's as often as a program's. */
const USERS_OR_PROGRAMS = /^(backup|git|mail|man|mysql|news|nginx|sync)$/;

/** What commands start with, beside wrappers and interpreters. */
const PROGRAMS =
  /^(cd|test|sleep|umask|echo|cat|rm|cp|mv|ls|ln|touch|mkdir|chmod|chown|find|tar|gzip|rsync|curl|wget|ssh|scp|docker|systemctl|service|run-parts|npm|npx|source|pg_dump|mysqldump|pgrep|pkill|pidof|killall)$/;

/** Programs whose arguments read like a command. A service may have a user of the same name, so --system takes them. */
const TOOLS =
  /^(bundle|composer|yarn|pnpm|bun|deno|go|cargo|dotnet|poetry|pipenv|uv|pytest|phpunit|rspec|wp|drush|kubectl|oc|helm|podman|docker-compose|lxc|incus|restic|borg|rclone|gsutil|s3cmd|mc|runitor|cronitor|cronwrap|sentry-cli|dotenv|envdir|chpst|cpulimit|nocache|stdbuf|unbuffer|xvfb-run|systemd-run|torsocks|proxychains|lockf|pwsh|lua|tsx|ts-node)$/;

/** Programs' names that many tools have as a subcommand. */
const SUBCOMMANDS = /^(exec|test|ls|cp|mv|rm|cat|find|mkdir|touch|env|time|command|source)$/;

const EXECUTABLE = /\/s?bin\/[^/]+$|\.(sh|py|pl|php|rb)$/;

function isProgram(word: string): boolean {
  return PROGRAMS.test(word) || WRAPPERS.test(word) || isInterpreter(word);
}

/** `accounts` are the machine's users, if the jobs are for this machine. */
export function checkUserColumn({ user, command }: Entry, accounts: Set<string> | undefined, warn: Warn): void {
  const words = command.split(/\s+/, 3);
  const [first = ""] = words;
  const isUser = (name: string): boolean => USERS.test(name) || (accounts?.has(name) ?? false);
  if (user === undefined) {
    if (startsWithUser(words, isUser))
      warn("command", `"${first}" is run as a program, but looks like a user. For a user column, pass --system.`);
  } else if (!isUser(user) && startsCommand(user, first)) {
    throw new InputError(
      "user: the command starts where --system expects a user. Leave that flag out, or add the user.",
    );
  } else if (accounts && !accounts.has(user)) {
    warn("user", `"${user}" is not in /etc/passwd. If it is the command, leave out --system.`);
  }
}

function startsWithUser([first = "", second, third]: string[], isUser: (name: string) => boolean): boolean {
  if (!second || !USER_NAME.test(first) || isProgram(first) || EXECUTABLE.test(first)) return false;
  if (TOOLS.test(first)) return second === "cd" || second.split("/").at(-1) === first;
  if (isUser(first) && !USERS_OR_PROGRAMS.test(first)) return true;
  // In `lint app.py` the script is an argument: as a command it would need its folder.
  if (EXECUTABLE.test(second)) return /^[/~.$]|^bin\//.test(second);
  if (third === undefined) return false;
  if (second === "exec") return EXECUTABLE.test(third);
  return SUBCOMMANDS.test(second) ? /^[-/~$]|=/.test(third) : isProgram(second) || second === "[";
}

/** `node node app.js` and `node cd /app` start with a user. */
function startsCommand(word: string, next: string): boolean {
  const isArgument = /^(-|\d?[<>]|[|&;])/.test(next);
  return (
    !USER_NAME.test(word) || EXECUTABLE.test(word) || isArgument || (isProgram(word) && next !== word && next !== "cd")
  );
}

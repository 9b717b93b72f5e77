// Nothing in a crontab says whether it has a user column. These are the signs that --system is missing, or wrong.
import { InputError } from "../../errors.js";
import type { Entry } from "./line.js";
import { INTERPRETERS, WRAPPERS } from "./shell-commands.js";
import type { Warn } from "../warn.js";

const USER_NAME = /^[A-Za-z_][\w.@-]*\$?$/;

/** Users that are no program's name. */
const USERS = /^(root|www|www-data|wwwrun|apache|nobody|ubuntu|debian|centos|ec2-user|pi|vagrant|postgres|munin)$/;

/** Names that are a user's as often as a program's. */
const USERS_OR_PROGRAMS = /^(backup|git|mail|man|mysql|news|nginx|sync)$/;

/** What commands start with, beside wrappers and interpreters. */
const PROGRAMS =
  /^(cd|test|sleep|umask|echo|cat|rm|cp|mv|ls|ln|touch|mkdir|chmod|chown|find|tar|gzip|rsync|curl|wget|ssh|scp|docker|systemctl|service|run-parts|npm|npx|source|pg_dump|mysqldump|pgrep|pkill|pidof|killall)$/;

const EXECUTABLE = /\/s?bin\/[^/]+$|\.(sh|py|pl|php|rb)$/;

function isProgram(word: string): boolean {
  return [PROGRAMS, WRAPPERS, INTERPRETERS].some((names) => names.test(word));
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
  if (isUser(first) && !USERS_OR_PROGRAMS.test(first)) return true;
  return EXECUTABLE.test(second) || (third !== undefined && (isProgram(second) || second === "["));
}

/** `node node app.js` and `node cd /app` start with a user. */
function startsCommand(word: string, next: string): boolean {
  const isArgument = /^(-|\d?[<>]|[|&;])/.test(next);
  return (
    !USER_NAME.test(word) || EXECUTABLE.test(word) || isArgument || (isProgram(word) && next !== word && next !== "cd")
  );
}

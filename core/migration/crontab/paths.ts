// Which of the machine's folders a command relies on, as far as its words tell.
import { isShell } from "../../shells.js";
import type { SimpleCommand } from "./shell-commands.js";

/** Where an image keeps programs, and what every pod has. */
const IN_ANY_POD = /^\/(dev|proc|usr|s?bin|opt|app)(\/|$)/;
const IN_HOME = /^(~|\/home\/|\/root\b)/;

/** Their arguments are text, or paths that another warning speaks of. */
const TAKES_NO_FILES = /^(echo|printf|date|sed|awk|tr|test|\[\[?|tee|run-parts|ssh|docker|docker-compose|logger|mail)$/;
const TAKES_ONLY_FILES =
  /^(cd|rm|rmdir|mkdir|cp|mv|ln|ls|cat|head|tail|touch|truncate|du|gzip|gunzip|bzip2|xz|zstd|zip|unzip)$/;

/** For any other program, a word must look like a path: `deploy/web` may be a name. */
const LOOKS_LIKE_PATH =
  /^\.[\w./-]*$|^\.\.?\/|^[\w./-]+(\/|\.(sh|py|php|js|sql|conf|cfg|ini|env|json|ya?ml|txt|csv|log|t?gz|tar|zip))$/;

/** These look for their project in the working directory, unless an option names another. */
const PROJECT_TOOLS = /^(make|npm|npx|yarn|pnpm|bundle|rake|rails|composer|poetry|pipenv|cargo|mvn|gradle)$/;
const ELSEWHERE = /^(-C|-g$|--(global|prefix|cwd|dir|directory|working-dir|manifest-path)(=|$))/;

export function usesWorkingDirectory(command: SimpleCommand): boolean {
  const { programs, executable, args, reads, writes } = command;
  if (PROJECT_TOOLS.test(programs.at(-1) ?? "") && !args.some((arg) => ELSEWHERE.test(arg))) return true;
  const paths = [
    ...(executable.includes("/") ? [executable] : []),
    ...fileOperandsOf(command),
    ...possiblePathsOf(command).filter((word) => LOOKS_LIKE_PATH.test(word)),
    ...reads,
    ...writes,
  ];
  return paths.some((path) => /^[\w.*]/.test(path));
}

export function usesHome({ programs, executable, args, reads, writes }: SimpleCommand): boolean {
  const isLoginShell = isShell(programs.at(-1) ?? "") && args.some((arg) => /^(-l|-[a-z]*l[a-z]*c|--login)$/.test(arg));
  const isBareCd = programs.includes("cd") && args.length === 0;
  return isLoginShell || isBareCd || [executable, ...args, ...reads, ...writes].some((path) => IN_HOME.test(path));
}

/** Whether it runs, reads or names a full path that is neither an image's nor in a home folder. */
export function usesMachinePath(command: SimpleCommand): boolean {
  return [command.executable, ...possiblePathsOf(command), ...command.reads].some(
    (path) => path.startsWith("/") && !IN_ANY_POD.test(path) && !IN_HOME.test(path),
  );
}

function possiblePathsOf({ programs, args }: SimpleCommand): string[] {
  return TAKES_NO_FILES.test(programs.at(-1) ?? "") ? [] : args.map((arg) => arg.replace(/^[\w-]+=/, ""));
}

/** The arguments that a well-known program takes for files, whatever they look like. */
function fileOperandsOf({ programs, args }: SimpleCommand): string[] {
  const program = programs.at(-1) ?? "";
  // A number is an option's value, as in `tail -n 5`.
  const operands = args.filter((arg) => !/^-|^\d+[A-Za-z]?$/.test(arg));
  if (TAKES_ONLY_FILES.test(program)) return operands;
  if (/^(source|\.)$/.test(program)) return args.slice(0, 1);
  if (program === "find") return args.filter((arg) => !/^-[HLP]$/.test(arg)).slice(0, 1);
  if (/^ch(mod|own|grp)$/.test(program)) return args.slice(-1);
  if (program === "tar") return args.some((arg) => ELSEWHERE.test(arg)) ? [] : operands.slice(-1);
  return /^(rsync|scp)$/.test(program) ? operands.slice(-2).filter((operand) => !operand.includes(":")) : [];
}

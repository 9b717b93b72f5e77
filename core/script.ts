// How a `spec.script` is run, in a pod and in local mode alike.
import { InputError } from "./errors.js";
import { isShell } from "./shells.js";

const SCRIPT_LIMIT_BYTES = 64 * 1024;

const JOINED_LINES = 'In YAML, start it with "script: |", since ">" and quotes join the lines.';

/** The command that runs a `spec.script` which has been saved at `path`: by its `#!` line, or else with sh. */
export function scriptCommand(script: string, path: string): string[] {
  checkScript(script);
  return [...interpreterOf(script), path];
}

/** Throws an InputError for a script that would not run as it reads. It must arrive untouched, so nothing is mended. */
export function checkScript(script: string): void {
  const problem = problemOf(script);
  if (problem) throw new InputError(`script: ${problem}`);
}

function interpreterOf(script: string): string[] {
  // As in Linux, all that follows the interpreter is one argument.
  const [, interpreter = "sh", argument] = /^#![ \t]*(\S+)[ \t]*(\S.*)?/.exec(script) ?? [];
  return [interpreter, ...(argument ? [argument.trimEnd()] : [])];
}

function problemOf(script: string): string | undefined {
  const bytes = Buffer.byteLength(script);
  if (bytes > SCRIPT_LIMIT_BYTES)
    return `it is ${bytes} bytes, over the limit of 64 KB. Put it in an image or a ConfigMap.`;
  if (script.startsWith("\uFEFF")) return "it starts with a byte-order mark. Save it as UTF-8 without one.";
  if (script.trim() === "") return "it is blank.";

  const interpreter = interpreterOf(script).join(" ").split(" ");
  const [lineEnd] = /\r\n?|\n/.exec(script) ?? [];
  if (lineEnd === "\r") return "its lines end in CR, so it would be read as one line. Save it with LF line ends.";
  // Other interpreters take CRLF for a line end.
  if (lineEnd === "\r\n" && interpreter.some(isShell))
    return "its lines end in CRLF, and a shell takes the CR for part of a command. Save it with LF line ends.";

  if (/^[\s\p{Cf}]+#!/u.test(script))
    return "its #! line counts only at the very start. Remove the blank lines, spaces or invisible characters before it.";
  return (script.startsWith("#!") ? firstLineProblemOf(script) : undefined) ?? commentProblemOf(script, interpreter);
}

function commentProblemOf(script: string, interpreter: string[]): string | undefined {
  const isJavaScript = interpreter.some((word) => /(^|\/)(node|deno|bun|tsx)$/.test(word));
  const idle = isJavaScript ? /^\s*(#!|\/\/|$)/ : /^\s*(#|$)/;
  return script.split("\n").every((line) => idle.test(line))
    ? `it holds only comments, and would do nothing. ${JOINED_LINES}`
    : undefined;
}

function firstLineProblemOf(script: string): string | undefined {
  const [line = ""] = script.split(/\r?\n/, 1);
  if (/(?![ \t])[\s\p{Cc}\p{Cf}]/u.test(line))
    return "its #! line holds a no-break space or an invisible character. Type it anew.";
  if (line.trim() === "#!") return "its #! line names no interpreter. Name one, such as #!/bin/sh.";
  return line.trim() === script.trim() ? `nothing follows its #! line. ${JOINED_LINES}` : undefined;
}

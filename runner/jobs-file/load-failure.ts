import { isAbsolute, relative } from "node:path";
import { messageOf } from "../../core/errors.js";

const COMPILER_ERROR = /^(.+):(\d+):\d+: ERROR: (.*)$/m;
/** A frame of a stack, or the line that Node puts above a syntax error's. */
const PLACE = /^(?:\s+at (?:.*? \(|async )?)?(?:file:\/\/)?(\/.+?):(\d+)(?::\d+\)?)?$/gm;

/** One line that says what went wrong and, where the error tells, at which of the user's lines. */
export function explainLoadFailure(path: string, error: unknown): string {
  const message = messageOf(error);
  const [, file, line, complaint] = COMPILER_ERROR.exec(message) ?? [];
  if (file && complaint) {
    const hint = complaint.startsWith("Top-level await") ? '; set "type": "module" in package.json' : "";
    return `${shorten(file)}:${line}: ${complaint}${hint}`;
  }
  const place = error instanceof Error ? usersLineIn(error.stack ?? "") : undefined;
  return `${path} failed to load: ${message.split("\n")[0]}${place ? ` (${place})` : ""}`;
}

function usersLineIn(stack: string): string | undefined {
  for (const [, file = "", line] of stack.matchAll(PLACE)) {
    if (!/\/node_modules\/|\/run-job(\.cjs)?$/.test(file)) return `${shorten(file)}:${line}`;
  }
  return undefined;
}

function shorten(file: string): string {
  const fromHere = isAbsolute(file) ? relative(".", file) : file;
  return fromHere.startsWith("..") ? file : fromHere;
}

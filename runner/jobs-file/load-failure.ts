import { isAbsolute, relative } from "node:path";
import { messageOf } from "../../core/errors.js";

const COMPILER_ERROR = /^(.+):(\d+):\d+: ERROR: (.*)$/m;
/** A frame of a stack, or the line that Node puts above a syntax error's. */
const PLACE = /^(?:\s+at (?:.*? \(|async )?)?(?:file:\/\/)?(\/.+?):(\d+)(?::\d+\)?)?$/gm;

/** One line that says what went wrong and, where the error tells, at which of the user's lines. */
export async function explainLoadFailure(path: string, error: unknown): Promise<string> {
  const message = messageOf(error);
  const [, file, line, complaint] = COMPILER_ERROR.exec(message) ?? [];
  if (file && complaint) {
    const hint = complaint.startsWith("Top-level await") ? '; set "type": "module" in package.json' : "";
    return `${shorten(file)}:${line}: ${complaint}${hint}`;
  }
  let place = error instanceof Error ? usersLineIn(error.stack ?? "") : undefined;
  if (error instanceof SyntaxError && /\.m?js$/.test(path)) place ??= await syntaxErrorLineIn(path);
  return `${path} failed to load: ${message.split("\n")[0]}${place ? ` (${place})` : ""}`;
}

/** Node tells where an ES module's syntax error is only as it exits. */
async function syntaxErrorLineIn(path: string): Promise<string | undefined> {
  const { spawnSync } = await import("node:child_process");
  return usersLineIn(spawnSync(process.execPath, ["--check", path], { encoding: "utf8" }).stderr);
}

function usersLineIn(stack: string): string | undefined {
  for (const [, file = "", line] of stack.matchAll(PLACE)) {
    if (!/\/node_modules\/|\/run-job(\.cjs)?$|\/source-(hooks|preload)\.mjs$/.test(file))
      return `${shorten(file)}:${line}`;
  }
  return undefined;
}

function shorten(file: string): string {
  const fromHere = isAbsolute(file) ? relative(".", file) : file;
  return fromHere.startsWith("..") ? file : fromHere;
}

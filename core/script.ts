// How a `spec.script` is run, in a pod and in local mode alike.
import { InputError } from "./errors.js";

const SCRIPT_LIMIT_BYTES = 64 * 1024;

/** The command that runs a `spec.script` which has been saved at `path`: by its `#!` line, or else with sh. */
export function scriptCommand(script: string, path: string): string[] {
  // As in Linux, all that follows the interpreter is one argument.
  const [, interpreter = "sh", argument] = /^#![ \t]*(\S+)[ \t]*(\S.*)?/.exec(script) ?? [];
  return [interpreter, ...(argument ? [argument.trimEnd()] : []), path];
}

export function checkScript(script: string): void {
  const bytes = Buffer.byteLength(script);
  if (bytes > SCRIPT_LIMIT_BYTES)
    throw new InputError(`script: it is ${bytes} bytes, over the limit of 64 KB. Put it in an image or a ConfigMap.`);
}

/** The command that runs a `spec.script` which has been saved at `path`: by its `#!` line, or else with sh. */
export function scriptCommand(script: string, path: string): string[] {
  // As in Linux, all that follows the interpreter is one argument.
  const [, interpreter = "sh", argument] = /^#![ \t]*(\S+)[ \t]*(\S.*)?/.exec(script) ?? [];
  return [interpreter, ...(argument ? [argument.trimEnd()] : []), path];
}

// For the commands that a message suggests, so that they can be pasted into a shell.

export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Unlike shell-quote, it leaves a selector such as team=billing as it was typed. */
export function asShellWord(text: string): string {
  return /^[\w./][\w./:=,@-]*$/.test(text) ? text : singleQuoted(text);
}

/** Each flag with its value. One without a value is left out, and one with several is repeated. */
export function flagWords(values: Record<string, string | string[] | undefined>): string[] {
  return Object.entries(values).flatMap(([flag, value = []]) =>
    [value].flat().map((text) => `${flag} ${asShellWord(text)}`),
  );
}

import type { Command } from "commander";

/** kubectl takes flags before the command too, as in `-n shop list`. This moves them behind it. */
export function commandFirst(program: Command, words: string[]): string[] {
  const options = program.commands.flatMap((command) => command.options);
  let index = 0;
  for (let word = words[0]; word?.startsWith("-"); word = words[index]) {
    index += options.some(({ long, short, required }) => required && [long, short].includes(word)) ? 2 : 1;
  }
  const command = words[index];
  return command ? [command, ...words.toSpliced(index, 1)] : words;
}

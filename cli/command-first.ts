import type { Command } from "commander";

/** kubectl takes flags before the command too, as in `-n shop list`. This moves them behind it. */
export function commandFirst({ commands }: Command, words: string[]): string[] {
  if (!words[0]?.startsWith("-")) return words;
  const isValueFor = ({ options }: Command, index: number): boolean =>
    options.some(({ long, short, required }) => required && index > 0 && [long, short].includes(words[index - 1]));
  const known = words.findIndex((word, at) => commands.some((it) => it.name() === word && !isValueFor(it, at)));
  const mistyped = words.findIndex((word, at) => !word.startsWith("-") && !commands.some((it) => isValueFor(it, at)));
  const index = known >= 0 ? known : mistyped;
  return index < 0 ? words : [...words.slice(index, index + 1), ...words.toSpliced(index, 1)];
}

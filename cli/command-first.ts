import type { Command } from "commander";
import { flagAwaitingValue } from "./options.js";

/** kubectl takes flags before the command too, as in `-n shop list`. This moves them behind it. */
export function commandFirst({ commands }: Command, words: string[]): string[] {
  if (!words[0]?.startsWith("-")) return words;
  const isValueFor = (command: Command, index: number): boolean =>
    flagAwaitingValue(command, words[index - 1] ?? "") !== undefined;
  const known = words.findIndex((word, at) => commands.some((it) => it.name() === word && !isValueFor(it, at)));
  const mistyped = words.findIndex((word, at) => !word.startsWith("-") && !commands.some((it) => isValueFor(it, at)));
  const index = known >= 0 ? known : mistyped;
  return index < 0 ? words : [...words.slice(index, index + 1), ...words.toSpliced(index, 1)];
}

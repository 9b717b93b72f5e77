// The name of a line's job. Its history and its state go by that name, so no release may change it.
import { asName } from "../../names.js";
import { shortHash } from "../../text.js";
import type { Entry } from "./line.js";

const STEM_LENGTH = 40;
const WRAPPERS = /^(cd \S+|test .*|\[ .*|sleep .*|umask .*)$/;
const NOISE =
  /^(-.*|\w+=.*|\$\w+|\d+|.*\.lock|env|nice|ionice|nohup|flock|exec|timeout|if|then|fi|(ba)?sh|python3?|php|perl|node)$/;

/** It rests on the entry alone, so adding or moving lines renames no job. */
export function nameOf({ schedule, user, options, command, input }: Entry): string {
  const written = `${options}${command}`;
  return `${stemOf(written) || stemOf(input ?? "") || "job"}-${shortHash({ schedule, user, command: written, input }, 5)}`;
}

/** The program and its first arguments, without paths, options and what merely wraps it. */
function stemOf(command: string): string {
  const parts = command
    .slice(0, 2000)
    .split(/&&|\|\||[;|'"]/)
    .map((part) => part.replace(/\d?>.*|^[\s({]+/g, "").trim());
  const words = parts
    .filter((part) => !WRAPPERS.test(part.replace(/^if /, "")))
    .flatMap((part) => part.split(/\s+/))
    .map((word) => (word.includes("=") ? word : word.slice(word.lastIndexOf("/") + 1)))
    .filter((word) => asName(word) && !NOISE.test(word));
  const stem = words
    .slice(0, 3)
    .map((word) => word.replace(/\.(sh|py|pl|php|js|rb)$/, ""))
    .join(" ");
  return `${asName(stem)}-`.slice(0, STEM_LENGTH + 1).replace(/-[^-]*$/, "");
}

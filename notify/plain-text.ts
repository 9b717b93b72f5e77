import { stripVTControlCharacters } from "node:util";

/** Control characters other than tab and newline, and the marks that reorder text on screen. */
const INVISIBLE = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

/** Makes a job's output safe to show: no colours, cursor movements or other control characters. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n").replace(INVISIBLE, "");
}

export function plainLine(text: string): string {
  return plainText(text).replace(/\s+/g, " ").trim();
}

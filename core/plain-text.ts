/* eslint-disable no-control-regex */
// The ranges are spelled out: run-job parses this at every start, and \p{…} is slow to compile.

/** ECMA-48's control sequences (colours, cursor movements), control strings (titles, links) and short escapes. */
const ESCAPE_CODE =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|\x9d)[^\0-\x1f\x80-\x9f]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/g;

/** Control characters other than tab and newline, and the marks that reorder text on screen. */
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** JSON lets these stand. A terminal obeys some, and kubectl's YAML refuses others or takes them for line ends. */
const UNSAFE_IN_JSON = /[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;

/** Makes a job's output safe to show: no colours, cursor movements or other control characters. */
export function plainText(text: string): string {
  return text.replace(ESCAPE_CODE, "").replace(/\r\n?/g, "\n").replace(INVISIBLE, "");
}

/** The end of a stream's text that more may complete: the start of an escape code, or of a CRLF. */
export function unfinishedEndOf(text: string): string {
  return /(?:\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\0-\x1f]*\x1b?|[ -/]*)|\r)$/.exec(text.slice(-2048))?.[0] ?? "";
}

export function plainLine(text: string): string {
  return plainText(text).replace(/\s+/g, " ").trim();
}

/** Makes JSON safe to show, and keeps its value. */
export function plainJson(json: string): string {
  return json.replace(UNSAFE_IN_JSON, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

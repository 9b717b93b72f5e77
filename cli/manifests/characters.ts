// Characters that come with text from a web page, a chat or a word processor, and are not what they look like.
import { codeOf, COLON, DASH, describeCharacter, QUOTE, TWIN } from "../../core/character-names.js";

/** To YAML these are letters. */
const BLANK = String.raw`(?:(?! )[\p{Zs}\p{Cf}])`;

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "u");

const IN_KEY = anyOf(BLANK, COLON, QUOTE, DASH, `${TWIN}(?=[A-Za-z])`, `(?<=[A-Za-z])${TWIN}`);
/** Only where it was meant as YAML. Within a value, it is the value's own. */
const IN_VALUE = anyOf(
  // Around the value. A flag's emoji ends in invisible characters of its own.
  `^${BLANK}`,
  String.raw`(?!\u{E007F})${BLANK}(?=$|#)`,
  `^${QUOTE}(?=.*${QUOTE}$)`,
  // In what was to be a key.
  String.raw`${BLANK}(?<=^[\w./-]+:.)`,
  String.raw`${COLON}(?<=^[\w./-]+.)(?=[ -~]|$)`,
  // In what was to be a list item or a "---".
  `(?<=^-)${BLANK}`,
  `^${DASH}(?=[ -]|${DASH})`,
);
const AS_INDENT = anyOf(`^${BLANK}`);
const IN_LINE = anyOf(BLANK, COLON);

/** kubectl refuses these in YAML, or takes them for line ends. JSON refuses only the first few. */
const CONTROL_IN_YAML = /[^\P{Cc}\t\n]|[\u2028\u2029\uFFFE\uFFFF]/u;
const CONTROL_IN_JSON = /[^\P{Cc}\t\n\x7F-\x9F]/u;

function complaintAbout(pattern: RegExp, text: string, fix: string): string | undefined {
  const match = pattern.exec(text);
  if (!match) return undefined;
  const { 0: character, index } = match;
  const before = text.slice(Math.max(0, index - 30), index);
  const after = text.slice(index + character.length, index + 30);
  return `there is ${describeCharacter(character)} in: ${`${before}<${codeOf(character)}>${after}`.replace(/\s+/g, " ").trim()}. ${fix}`;
}

const RETYPE = "Type it anew";
const RETYPE_OR_QUOTE = `${RETYPE}, or if it is meant, put the text in plain quotes.`;

export const lookAlikeInKey = (key: string): string | undefined => complaintAbout(IN_KEY, key, RETYPE_OR_QUOTE);
export const lookAlikeInValue = (value: string): string | undefined => complaintAbout(IN_VALUE, value, RETYPE_OR_QUOTE);
/** For a key that may be any text. */
export const lookAlikeAsIndent = (key: string): string | undefined => complaintAbout(AS_INDENT, key, RETYPE_OR_QUOTE);
/** For a line that YAML has refused. */
export const lookAlikeInLine = (line: string): string | undefined => complaintAbout(IN_LINE, line, `${RETYPE}.`);

export function controlCharacterIn(text: string, isJson: boolean): { index: number; message: string } | undefined {
  const match = (isJson ? CONTROL_IN_JSON : CONTROL_IN_YAML).exec(text);
  if (!match) return undefined;
  const message =
    match[0] === "\0"
      ? "there are NUL bytes, as in UTF-16. Save the file as UTF-8."
      : `there is ${describeCharacter(match[0])}. Remove it, or write it as \\u${codeOf(match[0]).slice(2)} in double quotes.`;
  return { index: match.index, message };
}

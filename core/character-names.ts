// Names for characters that cannot be seen, or told from others, in a message.

export const DASH = String.raw`[\u2010-\u2015\u2212]`;
export const COLON = String.raw`[\uFF1A\uFE55\uA789\u2236]`;
export const QUOTE = String.raw`[\u2018-\u201F]`;
/** Greek and Cyrillic have twins of Latin letters. */
export const TWIN = String.raw`[\p{Script=Greek}\p{Script=Cyrillic}]`;

const NAMES: [pattern: string, name: string][] = [
  [String.raw`[\u00A0\u2007\u202F]`, "a no-break space"],
  [String.raw`\p{Zs}`, "an unusual space"],
  [String.raw`\p{Cf}`, "an invisible character"],
  [DASH, "a typographic dash"],
  [QUOTE, "a typographic quote"],
  [COLON, "a look-alike of a colon"],
  [TWIN, "a Greek or Cyrillic letter among Latin ones"],
  [String.raw`[\x85\u2028\u2029]`, "a Unicode line end"],
];

/** Such as "a no-break space (U+00A0)". */
export function describeCharacter(character: string): string {
  const [, name = "a control character"] = NAMES.find(([pattern]) => new RegExp(pattern, "u").test(character)) ?? [];
  return `${name} (${codeOf(character)})`;
}

export function codeOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

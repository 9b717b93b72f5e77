// What keeps a YAML document from meaning what it seems to. A parser's own error often points elsewhere.
import { visit, type Document, type ErrorCode, type Scalar, type YAMLError } from "yaml";
import {
  controlCharacterIn,
  lookAlikeAsIndent,
  lookAlikeInKey,
  lookAlikeInLine,
  lookAlikeInValue,
} from "./characters.js";
import { integerIn } from "./dialect.js";
import { isFreeText } from "./free-text.js";
import { isOfOtherKind } from "./kinds.js";

export interface Mistake {
  offset: number;
  message: string;
}

const QUOTE = " Put a value that starts with * or @, such as a schedule, in quotes.";
const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: " Indent with spaces.",
  BAD_ALIAS: QUOTE,
  BAD_SCALAR_START: QUOTE,
  UNEXPECTED_TOKEN: QUOTE,
  BLOCK_AS_IMPLICIT_KEY: ' Check the indentation, and put a value that holds ": " in quotes.',
  BAD_DQ_ESCAPE: " Double the backslash, or use single quotes.",
};

export function mistakeIn(document: Document.Parsed, text: string): Mistake | undefined {
  const [error] = document.errors;
  if (!error && isOfOtherKind(document)) return undefined;
  const cause = strayControlIn(document, text) ?? misreadNodeIn(document, error);
  return cause ?? (error && explainError(error, text));
}

function strayControlIn({ range: [start, , end], contents }: Document.Parsed, text: string): Mistake | undefined {
  const isJson = contents !== null && /^\{\s*"/.test(text.slice(contents.range[0], end));
  const found = controlCharacterIn(text.slice(start, end), isJson);
  return found && { offset: start + found.index, message: found.message };
}

/** The first unquoted text that is not what it looks like. What follows an error may not be parsed right. */
function misreadNodeIn(document: Document.Parsed, error: YAMLError | undefined): Mistake | undefined {
  let found: Mistake | undefined;
  visit(document, {
    Collection(role, { range }) {
      if (role === "key" && !error)
        found = {
          offset: range?.[0] ?? 0,
          message: "a list or a map cannot be a key. If it is text, put it in quotes.",
        };
      return found && visit.BREAK;
    },
    Scalar(role, node, ancestors) {
      const [offset = 0, end = 0] = node.range ?? [];
      if (error && offset > error.pos[1]) return visit.BREAK;
      const isRepeated = error?.code === "DUPLICATE_KEY" && offset === error.pos[0];
      const isAtError = error !== undefined && end >= error.pos[0];
      const message = isRepeated
        ? repeatedKey(node)
        : node.type === "PLAIN" &&
          misreadingOf(node, role === "key", !isAtError && isFreeText(ancestors, role === "key"));
      if (message) found = { offset, message };
      return found && visit.BREAK;
    },
  });
  return found;
}

function repeatedKey({ source = "" }: Scalar): string {
  const fix = ["apiVersion", "kind"].includes(source) ? 'Put a line "---" between two objects.' : "Remove one.";
  return `this is not valid YAML: the key "${source}" comes twice. ${fix}`;
}

function misreadingOf({ source = "", value }: Scalar, isKey: boolean, isFree: boolean): string | undefined {
  if (isKey && value === null && source) return `kubectl does not take ${source} as a key. Put it in quotes.`;
  if (typeof value === "number") {
    const exact = integerIn(source);
    const isLost = Number.isNaN(value) || (exact !== undefined && exact !== BigInt(JSON.stringify(value)));
    return isLost ? `the number ${source} cannot be kept as it is. Put it in quotes.` : undefined;
  }
  if (isFree) return isKey ? lookAlikeAsIndent(source) : undefined;
  return isKey ? lookAlikeInKey(source) : lookAlikeInValue(source);
}

function explainError({ pos: [offset], code, message }: YAMLError, text: string): Mistake {
  const lineEnd = text.indexOf("\n", offset);
  const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1, lineEnd < 0 ? undefined : lineEnd);
  if (line.startsWith("```"))
    return { offset, message: "this is a Markdown fence. Remove it, and the one that closes it." };
  const fix = /^ *\t/.test(line) ? FIXES.TAB_AS_INDENT : FIXES[code];
  return { offset, message: lookAlikeInLine(line) ?? `this is not valid YAML: ${message}.${fix ?? ""}` };
}

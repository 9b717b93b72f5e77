// Data as text that kubectl reads back the same, and that a terminal only shows.
import { stringify, type ScalarTag, type Tags } from "yaml";
import { plainJson } from "../../core/plain-text.js";

/** What may stand unquoted, unless YAML itself objects. Readers differ on what a digit or a sign can start. */
const WORDS = /^(?![-+]?[._]*\d|<<$|=$)[ -~]*$/;
const UNPRINTABLE = /[^\P{Cc}\t\n]|\p{Surrogate}/u;

export function toJson(data: unknown): string {
  return plainJson(JSON.stringify(data, null, 2));
}

/** Like `toJson`, it leaves out the last line end. */
export function toYaml(documents: unknown[]): string {
  const options = { customTags: quotingMore, compat: "yaml-1.1", aliasDuplicateObjects: false, lineWidth: 0 };
  return documents
    .map((document) => stringify(document, options))
    .join("---\n")
    .slice(0, -1);
}

function quotingMore(tags: Tags): Tags {
  return tags.map((tag) => {
    if (typeof tag === "string" || tag.tag !== "tag:yaml.org,2002:str") return tag;
    const usual = tag as Required<ScalarTag>;
    const write: ScalarTag["stringify"] = (node, context, ...rest) => {
      const text = String(node.value);
      if (WORDS.test(text) || (!context.implicitKey && isBlock(text))) return usual.stringify(node, context, ...rest);
      // kubectl reads half a surrogate pair as U+FFFD in JSON, and refuses it in YAML.
      return toJson(text.replace(/\p{Surrogate}/gu, "\uFFFD"));
    };
    return { ...usual, stringify: write };
  });
}

/** Whether it may stand as a block of lines. Readers differ on white space at a block's ends. */
function isBlock(text: string): boolean {
  const hasFirmEnds = /^\S/.test(text) && /[\S\n]$/.test(text);
  return text.includes("\n") && hasFirmEnds && !UNPRINTABLE.test(text) && plainJson(text) === text;
}

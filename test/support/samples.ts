import { readdirSync, readFileSync } from "node:fs";
import { marked } from "marked";
import { WALKTHROUGHS } from "./walkthrough.js";

export const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((file) => file.endsWith(".md"))
    .map((file) => `docs/${file}`),
];

/** Each token of this type in a page, however deep. */
export function tokensOf(page: string, type: string) {
  const found = [];
  marked.walkTokens(
    marked.lexer(readFileSync(page, "utf8")),
    (token) => void (token.type === type && found.push(token)),
  );
  return found;
}

/** Those of the tutorial and the recipes are carried out in order, and so are not among them. */
export const SAMPLES = PAGES.filter((page) => !WALKTHROUGHS.includes(page)).flatMap((page) =>
  tokensOf(page, "code").map(({ lang, text }) => ({ page, lang, text, title: `${page}: ${text.split("\n")[0]}` })),
);

export const samplesIn = (language: string) => SAMPLES.filter(({ lang }) => lang === language);

// The tutorial and the recipes, as steps that a test can take. reader.ts takes them.
import { readFileSync } from "node:fs";
import { marked } from "marked";

export const [TUTORIAL, RECIPES] = ["docs/tutorial.md", "docs/recipes.md"];
export const WALKTHROUGHS = [TUTORIAL, RECIPES];

/** The cluster has one release, so disruptive/installation.test.ts follows this section of the tutorial. */
export const INSTALLING = "2. Install the operator";

export type Step =
  | { kind: "file"; name: string; text: string }
  /** Without `shown`, the page does not say what it prints. */
  | { kind: "command"; text: string; shown?: string; mayFail?: boolean }
  | { kind: "mail"; to: string; shown: string };

export interface Section {
  title: string;
  steps: Step[];
}

/** Every block of code is in one of the sections. One that no test could carry out is an error. */
export function sectionsIn(markdown: string): Section[] {
  const sections: Section[] = [];
  marked.walkTokens(marked.lexer(markdown), (token) => {
    if (token.type === "heading") sections.push({ title: token.text, steps: [] });
    if (token.type === "code") sections.at(-1).steps.push(...stepsOf(token.lang, token.text));
    if (token.type === "codespan" && /^(cronward|kubectl|helm|npm|npx|docker) /.test(token.text))
      throw new Error(`No test carries out a command in a sentence. Put it in a block: ${token.text}`);
  });
  return sections.filter(({ steps }) => steps.length > 0);
}

export const sectionsOf = (page: string) => sectionsIn(readFileSync(page, "utf8"));

function stepsOf(language: string, text: string): Step[] {
  const [, name] = /^# (\S+\.yaml)\n/.exec(text) ?? [];
  const [, to, shown] = /^To: (\S+)\n(.*)/s.exec(text) ?? [];
  if (language === "yaml" && name) return [{ kind: "file", name, text }];
  if (language === "sh") return [{ kind: "command", text }];
  if (language === "console" && text.startsWith("$ ")) return commandsOf(text);
  if (language === "text" && to) return [{ kind: "mail", to, shown }];
  throw new Error(`This is no named file, command or mail, so no test carries it out:\n${text}`);
}

/** A command has to succeed, unless the page goes on to show its exit code. */
function commandsOf(session: string): Step[] {
  const commands = session.split(/^\$ /m).slice(1);
  return commands.map((command, index) => {
    const [text, ...shown] = command.split("\n");
    return { kind: "command", text, shown: shown.join("\n"), mayFail: commands[index + 1]?.startsWith("echo $?") };
  });
}

/** Times, durations and the names of Jobs. The pages are set in June 2027, and any other date is meant as written. */
const VARYING = [
  [/2027-06-\d\d(T[\d:]+[+-]\d\d:\d\d)?/, String.raw`\d{4}-\d\d-\d\d(T[\d:]+(Z|[+-]\d\d:\d\d))?`],
  [/(?<= )\d+[hms]( \d+[ms])?\b/, String.raw`(under 1s|\d+[hms]( \d+[ms])?)`],
  [/-[mr][0-9a-f]{9}\b/, String.raw`-\w+`],
] as const;

/** The width of a column goes by its content, and so varies too. */
export const squeezed = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter(Boolean)
    .map((line) => `${line}\n`)
    .join("");

/** Matches squeezed output that reads as the page shows it. A `…` is any text, and on a line of its own any lines. */
export function patternOf(shown: string): RegExp {
  const rules = [[/(?<=^|\n)…\n/, String.raw`(.*\n)*`], [/…/, ".*"], ...VARYING] as const;
  const translate = (text: string, [rule, ...rest]): string => {
    if (!rule) return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const parts = text.replace(new RegExp(rule[0], "g"), "\0").split("\0");
    return parts.map((part) => translate(part, rest)).join(rule[1]);
  };
  return new RegExp(`^${translate(squeezed(shown), rules)}$`);
}

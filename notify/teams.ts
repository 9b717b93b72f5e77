import { logForChat } from "./chat-log.js";
import { headingOf, summaryOf, type Message } from "./message.js";

const BOLD = { weight: "Bolder" };
const CODE = { fontType: "Monospace", size: "Small" };

/** A TextRun takes no Markdown, unlike a TextBlock or a FactSet. It would still work out {{DATE(…)}} and {{TIME(…)}}. */
function run(text: string, style: object = {}): object {
  return { type: "TextRun", text: text.replace(/\{\{(?=DATE|TIME)/g, "{ {"), ...style };
}

function paragraph(spacing: "None" | "Medium", ...inlines: object[]): object {
  return { type: "RichTextBlock", spacing, inlines };
}

/** A card has no preformatted text, so each line is a block, and spaces that do not break keep its indent. */
function codeLine(line: string): object {
  return paragraph(
    "None",
    run(
      line.replace(/^ +|^$/, (indent) => "\u00a0".repeat(indent.length || 1)),
      CODE,
    ),
  );
}

/** The JSON for a Teams workflow: a message with one Adaptive Card. It declares no entities, so it mentions nobody. */
export function renderTeams(message: Message): string {
  const { allSucceeded, preface, facts, commands } = message;
  const log = logForChat(message);
  const body = [
    paragraph("None", run(summaryOf(message), { ...BOLD, size: "Medium", color: allSucceeded ? "Good" : "Attention" })),
    ...(preface ? [paragraph("Medium", run(preface))] : []),
    ...facts
      .filter(({ isLink }) => !isLink)
      .map(({ label, value }, index) =>
        paragraph(index === 0 ? "Medium" : "None", run(`${label}: `, BOLD), run(value)),
      ),
    ...commands.cronward.flatMap(({ purpose, line }) => [paragraph("Medium", run(purpose, BOLD)), codeLine(line)]),
    ...(log ? [paragraph("Medium", run(headingOf(log), BOLD)), ...log.lines.split("\n").map(codeLine)] : []),
  ];
  const content = {
    $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
    type: "AdaptiveCard",
    version: "1.2",
    msteams: { width: "Full" },
    body,
    actions: facts.flatMap(({ label, value, isLink }) =>
      isLink ? { type: "Action.OpenUrl", title: label, url: value } : [],
    ),
  };
  return JSON.stringify({
    type: "message",
    attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", contentUrl: null, content }],
  });
}

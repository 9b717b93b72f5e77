import { logForChat } from "./chat-log.js";
import { headingOf, ownWordsOf, summaryOf, type Message } from "./message.js";

const section = (text: string): object => ({ type: "section", text: { type: "plain_text", text, emoji: false } });
const richText = (type: string, ...elements: object[]): object => ({
  type: "rich_text",
  elements: [{ type, elements }],
});
const code = (text: string): object => richText("rich_text_preformatted", { type: "text", text });
const link = (text: string, url: string): object => richText("rich_text_section", { type: "link", text, url });

/** The JSON for an incoming webhook. Every block is plain text, so a job's output can mention and link nobody. */
export function renderSlack(message: Message): string {
  const { allSucceeded, preface, facts, commands } = message;
  const log = logForChat(message);
  const blocks = [
    section(`${allSucceeded ? "✅" : "❌"} ${summaryOf(message)}`),
    preface && section(preface),
    section(facts.flatMap(({ label, value, isLink }) => (isLink ? [] : `${label}: ${value}`)).join("\n")),
    ...facts.map(({ label, value, isLink }) => isLink && link(label, value)),
    ...commands.cronward.flatMap(({ purpose, line }) => [section(`${purpose}:`), code(line)]),
    log && section(`${headingOf(log)}:`),
    log?.lines && code(log.lines),
  ];
  // Slack reads <!channel> in `text` even without Markdown.
  return JSON.stringify({ text: ownWordsOf(message), mrkdwn: false, blocks: blocks.filter(Boolean) });
}

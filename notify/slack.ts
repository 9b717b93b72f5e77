import type { Message } from "./message.js";

/** Slack refuses a block with more than 3,000 characters. */
const LOG_CHARACTERS = 2500;

/** The JSON for an incoming webhook. Every block is plain text, so a job's output can mention and link nobody. */
export function renderSlack({ title, allSucceeded, preface, facts, log }: Message): string {
  const section = (text: string): object => ({ type: "section", text: { type: "plain_text", text, emoji: false } });
  const code = (text: string): object => ({
    type: "rich_text",
    elements: [{ type: "rich_text_preformatted", elements: [{ type: "text", text }] }],
  });
  const blocks = [
    section(`${allSucceeded ? "✅" : "❌"} ${title}`),
    preface && section(preface),
    section(facts.map(({ label, value }) => `${label}: ${value}`).join("\n")),
    log && "lines" in log && code([...log.lines].slice(-LOG_CHARACTERS).join("")),
  ];
  // The title holds only Kubernetes names and our own words.
  return JSON.stringify({ text: title, mrkdwn: false, blocks: blocks.filter(Boolean) });
}

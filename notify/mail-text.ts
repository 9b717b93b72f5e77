import type { Fact, Message } from "./message.js";

export function renderText({ title, preface, facts, log, commands }: Message): string {
  const paragraphs = [
    title,
    preface,
    table(facts),
    log && ("lines" in log ? section("End of the log", log.lines) : log.absence),
    commands.length > 0 && section("To look further", commands.join("\n")),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

function table(facts: Fact[]): string {
  const width = Math.max(...facts.map(({ label }) => label.length));
  return facts.map(({ label, value }) => `${`${label}:`.padEnd(width + 1)} ${value}`).join("\n");
}

/** The indent keeps a job's output from passing for our own words. */
function section(heading: string, body: string): string {
  return `${heading}:\n\n${body.replace(/^(?=.)/gm, "    ")}`;
}

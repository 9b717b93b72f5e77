import type { Command } from "./commands.js";
import type { Fact } from "./facts.js";
import { headingOf, type Message } from "./message.js";

export function renderText({ title, preface, facts, log, commands }: Message): string {
  const paragraphs = [
    title,
    preface,
    table(facts),
    steps("What you can do", commands.cronward),
    log && ("lines" in log ? section(headingOf(log), log.lines) : log.absence),
    steps("With kubectl", commands.kubectl),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

function table(facts: Fact[]): string {
  const width = Math.max(...facts.map(({ label }) => label.length));
  return facts.map(({ label, value }) => `${`${label}:`.padEnd(width + 1)} ${value}`).join("\n");
}

function steps(heading: string, commands: Command[]): string | undefined {
  const lines = commands.map(({ purpose, line }) => `  ${purpose}:\n    ${line}`);
  return lines.length > 0 ? `${heading}:\n\n${lines.join("\n")}` : undefined;
}

/** The indent keeps a job's output from passing for our own words. */
function section(heading: string, body: string): string {
  return `${heading}:\n\n${body.replace(/^(?=.)/gm, "    ")}`;
}

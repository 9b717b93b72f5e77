import { htmlEscape } from "escape-goat";
import type { Command } from "./commands.js";
import type { Fact } from "./facts.js";
import { headingOf, type Message } from "./message.js";

// Some mail clients drop style sheets, so each element carries its own style, and the sheet only improves on it.
const STYLE = {
  body: "margin:0;padding:16px;max-width:900px;background:#fff;color:#1f2328;font:14px/1.5 -apple-system,Segoe UI,Arial,sans-serif;overflow-wrap:anywhere",
  banner: "margin:0 0 16px;padding-left:12px;border-left:4px solid",
  title: "margin:0;font-size:18px;line-height:1.3",
  heading: "margin:24px 0 8px;font-size:15px",
  label: "min-width:112px;padding:2px 12px 2px 0;color:#59636e;font-weight:normal;text-align:left;vertical-align:top",
  value: "padding:2px 0;vertical-align:top",
  purpose: "margin:8px 0 2px;color:#59636e",
  code: "margin:0;padding:8px 10px;border-radius:6px;background:#f6f8fa;font:12px/1.5 Menlo,Consolas,monospace;white-space:pre-wrap;overflow-wrap:anywhere",
};
const DARK_STYLE =
  "@media (prefers-color-scheme:dark){body{background:#0d1117!important;color:#e6edf3!important}" +
  "th,.quiet{color:#9198a1!important}pre{background:#1c222b!important}a{color:#58a6ff!important}}";
/** Half of it would be worse than none, so a client that filters styles is to drop it whole. */
const LONG_LINE_STYLE = "@supports (text-indent:-9ch){.long{display:inline-block;padding-left:9ch;text-indent:-9ch}}";
const HEAD = `<head><meta name="viewport" content="width=device-width,initial-scale=1"><meta name="color-scheme" content="light dark"><style>${DARK_STYLE}${LONG_LINE_STYLE}</style></head>`;
const PHONE_COLUMNS = 36;
const GREEN = "#2da44e";
const RED = "#e5484d";

/** Every value goes through the `htmlEscape` tag, so a job's output is never markup. */
export function renderHtml({ title, cause, allSucceeded, preface, facts, log, commands }: Message): string {
  const parts = [
    `<!doctype html><html lang="en">${HEAD}<body style="${STYLE.body}">`,
    htmlEscape`<div style="${STYLE.banner} ${allSucceeded ? GREEN : RED}"><h1 style="${STYLE.title}">${title}</h1>${cause ?? ""}</div>`,
    preface && paragraph(preface),
    `<table style="border-collapse:collapse;font:inherit">${facts.map(row).join("\n")}</table>`,
    ...steps("What you can do", commands.cronward),
    log && ("lines" in log ? heading(headingOf(log)) + logBox(log.lines) : paragraph(log.absence)),
    ...steps("With kubectl", commands.kubectl),
    "</body></html>",
  ];
  return parts.filter(Boolean).join("\n");
}

function paragraph(text: string): string {
  return htmlEscape`<p>${text}</p>`;
}

function heading(text: string): string {
  return htmlEscape`<h2 style="${STYLE.heading}">${text}</h2>`;
}

function code(text: string): string {
  return htmlEscape`<pre style="${STYLE.code}">${text}</pre>`;
}

/** A phone wraps most of a log's lines. What is wrapped is indented, so that each line's start can be seen. */
function logBox(log: string): string {
  const lines = log
    .split("\n")
    .map((line) => (line.length > PHONE_COLUMNS ? htmlEscape`<span class="long">${line}</span>` : htmlEscape(line)));
  return `<pre style="${STYLE.code}">${lines.join("\n")}</pre>`;
}

function row({ label, value, isLink }: Fact): string {
  const content = isLink ? htmlEscape`<a href="${value}">${value}</a>` : htmlEscape(value);
  return `<tr><th style="${STYLE.label}">${htmlEscape(label)}</th><td style="${STYLE.value}">${content}</td></tr>`;
}

function steps(title: string, commands: Command[]): string[] {
  const parts = commands.map(
    ({ purpose, line }) => htmlEscape`<p class="quiet" style="${STYLE.purpose}">${purpose}</p>` + code(line),
  );
  return parts.length > 0 ? [heading(title), ...parts] : [];
}

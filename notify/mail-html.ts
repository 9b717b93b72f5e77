import { htmlEscape } from "escape-goat";
import type { Fact, Message } from "./message.js";

// Mail clients drop style sheets, so each element carries its own style.
const STYLE = {
  body: "margin:0;padding:24px;background:#fff;color:#1f2328;font:14px/1.5 -apple-system,Segoe UI,Arial,sans-serif",
  title: "margin:0 0 16px;padding-left:12px;font-size:18px;border-left:4px solid",
  heading: "margin:24px 0 8px;font-size:14px",
  label:
    "padding:2px 24px 2px 0;color:#59636e;font-weight:normal;text-align:left;vertical-align:top;white-space:nowrap",
  code: "margin:0;padding:12px;background:#f6f8fa;font:12px/1.5 Menlo,Consolas,monospace;white-space:pre-wrap;overflow-wrap:anywhere",
};
const GREEN = "#1a7f37";
const RED = "#cf222e";

/** Every value goes through the `htmlEscape` tag, so a job's output is never markup. */
export function renderHtml({ title, allSucceeded, preface, facts, log, commands }: Message): string {
  const parts = [
    `<!doctype html><html lang="en"><body style="${STYLE.body}">`,
    htmlEscape`<h1 style="${STYLE.title} ${allSucceeded ? GREEN : RED}">${title}</h1>`,
    preface && paragraph(preface),
    `<table style="border-collapse:collapse">${facts.map(row).join("\n")}</table>`,
    log && ("lines" in log ? section("End of the log", log.lines) : paragraph(log.absence)),
    commands.length > 0 && section("To look further", commands.join("\n")),
    "</body></html>",
  ];
  return parts.filter(Boolean).join("\n");
}

function paragraph(text: string): string {
  return htmlEscape`<p>${text}</p>`;
}

function row({ label, value }: Fact): string {
  return htmlEscape`<tr><th style="${STYLE.label}">${label}</th><td>${value}</td></tr>`;
}

function section(heading: string, code: string): string {
  return htmlEscape`<h2 style="${STYLE.heading}">${heading}</h2>\n<pre style="${STYLE.code}">${code}</pre>`;
}

// Results go to standard output, and messages to standard error. Neither can carry control characters to
// the terminal: text loses them, and data has them escaped.
import { styleText } from "node:util";
import { getBorderCharacters, table } from "table";
import { plainLine, plainText } from "../core/plain-text.js";
import { toJson, toYaml } from "./manifests/serialize.js";
import type { OutputOptions } from "./options.js";

type Color = "green" | "red" | "yellow" | "dim";
type Colored = { text: string; color: Color };
export type Cell = string | number | boolean | undefined | Colored;

/** Prints the parts as one line, or several if they hold line ends. */
export function print(...parts: (string | Colored)[]): void {
  write(
    parts
      .map((part) => (typeof part === "string" ? plainText(part) : paint(part.color, plainText(part.text))))
      .join(""),
  );
}

export function tell(message: string): void {
  process.stderr.write(`${plainText(message)}\n`);
}

function write(safeText: string): void {
  process.stdout.write(`${safeText}\n`);
}

/** Colours only on a terminal, and not with NO_COLOR. */
function paint(color: Color, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(color, text) : text;
}

export function printData(data: unknown, format: NonNullable<OutputOptions["output"]>): void {
  write(format === "json" ? toJson(data) : toYaml([data]));
}

export function printTable(headings: string[], rows: Cell[][]): void {
  printColumns([headings, ...rows]);
}

export function printColumns(rows: Cell[][]): void {
  write(inColumns(rows).join("\n"));
}

/** A line for each row, as kubectl prints them. */
function inColumns(rows: Cell[][]): string[] {
  const cells = rows.map((row) => row.map(show));
  const text = table(cells, {
    border: getBorderCharacters("void"),
    columnDefault: { paddingLeft: 0, paddingRight: 3 },
    drawHorizontalLine: () => false,
  });
  return text.split("\n", rows.length).map((line) => line.trimEnd());
}

function show(cell: Cell): string {
  return typeof cell === "object" ? paint(cell.color, plainLine(cell.text)) : plainLine(String(cell ?? "-"));
}

/** Manifests as kubectl takes them: YAML documents, or in JSON one object or a List. */
export function printObjects(items: object[], format: OutputOptions["output"]): void {
  if (format !== "json") write(toYaml(items));
  else printData(items.length === 1 ? items[0] : { apiVersion: "v1", kind: "List", items }, format);
}

// Results go to standard output, and messages to standard error.
import { styleText } from "node:util";
import { getBorderCharacters, table } from "table";
import { stringify } from "yaml";
import { plainLine } from "../notify/plain-text.js";
import type { OutputOptions } from "./options.js";

type Color = "green" | "red" | "yellow" | "dim";
export type Cell = string | number | boolean | undefined | { text: string; color: Color };

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function tell(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** Colours only on a terminal, and not with NO_COLOR. */
export function paint(color: Color, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(color, text) : text;
}

/** YAML 1.1, as Kubernetes reads it: there an unquoted `on` or `no` is no string. */
function toYaml(...documents: unknown[]): string {
  const options = { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 } as const;
  return documents
    .map((document) => stringify(document, options))
    .join("---\n")
    .trimEnd();
}

export function printData(data: unknown, format: NonNullable<OutputOptions["output"]>): void {
  print(format === "json" ? JSON.stringify(data, null, 2) : toYaml(data));
}

/** Columns as kubectl prints them. A cell cannot carry control characters to the terminal. */
export function printTable(headings: string[], rows: Cell[][]): void {
  const show = (cell: Cell): string =>
    typeof cell === "object" ? paint(cell.color, plainLine(cell.text)) : plainLine(String(cell ?? "-"));
  const text = table([headings, ...rows.map((row) => row.map(show))], {
    border: getBorderCharacters("void"),
    columnDefault: { paddingLeft: 0, paddingRight: 3 },
    drawHorizontalLine: () => false,
  });
  print(text.trimEnd().replace(/ +$/gm, ""));
}

/** Manifests as kubectl takes them: YAML documents, or in JSON one object or a List. */
export function printObjects(items: object[], format: OutputOptions["output"]): void {
  if (format !== "json") print(toYaml(...items));
  else printData(items.length === 1 ? items[0] : { apiVersion: "v1", kind: "List", items }, format);
}

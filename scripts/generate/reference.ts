// Turns a JSON Schema into a reference for people.
import { Document, isScalar, YAMLMap } from "yaml";
import type { z } from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

function asSchema(value: unknown): Schema | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Schema) : undefined;
}

function fieldsOf({ properties = {} }: Schema): [string, Schema][] {
  return Object.entries(properties) as [string, Schema][];
}

/** A Markdown table with a row for each field, however deep. */
export function fieldTable(schema: Schema): string {
  const listedAt = new Map<string, string>();
  const cell = (text: string): string => text.replaceAll("|", "\\|");
  const lines = [
    ["Field", "Type", "Default", "Meaning"],
    Array<string>(4).fill("---"),
    ...rowsOf(schema, "", listedAt),
  ];
  return lines.map((cells) => `| ${cells.map(cell).join(" | ")} |\n`).join("");
}

/** @param listedAt For each set of fields that the table has so far, where. It is not listed again. */
function rowsOf(schema: Schema, prefix: string, listedAt: Map<string, string>): string[][] {
  const fields = fieldsOf(schema);
  const earlier = listedAt.get(JSON.stringify(fields));
  if (earlier && fields.length > 1) return [[`\`${prefix}…\``, "", "", `The same fields as \`${earlier}\``]];
  listedAt.set(JSON.stringify(fields), prefix.slice(0, -1));
  return fields.flatMap(([name, field]) => {
    const path = prefix + name;
    const fallback = field.default === undefined ? "" : `\`${JSON.stringify(field.default)}\``;
    return [
      [`\`${path}\``, typeOf(field), fallback, field.description ?? ""],
      ...rowsOf(field, `${path}.`, listedAt),
      ...rowsOf(asSchema(field.items) ?? {}, `${path}[].`, listedAt),
      ...rowsOf(asSchema(field.additionalProperties) ?? {}, `${path}.NAME.`, listedAt),
    ];
  });
}

function typeOf({ type, enum: choices, items, format }: Schema): string {
  if (choices) return choices.map((choice) => `\`${choice === "" ? '""' : String(choice)}\``).join(", ");
  if (type === "array") return `list of ${typeOf(asSchema(items) ?? {})}`;
  return format === "date-time" ? "time" : String(type ?? "any");
}

/** The defaults as YAML, each under its description. */
export function commentedDefaults(schema: Schema): string {
  const document = new Document();
  const mapOf = (parent: Schema): YAMLMap => {
    const map = new YAMLMap();
    for (const [name, field] of fieldsOf(parent)) {
      const isGroup = fieldsOf(field).length > 0 && field.default === undefined;
      if (!isGroup && field.default === undefined) continue;
      const pair = document.createPair(name, isGroup ? mapOf(field) : field.default);
      if (isScalar(pair.key)) {
        pair.key.commentBefore = ` ${field.description}`;
        pair.key.spaceBefore = parent === schema && map.items.length > 0;
      }
      map.add(pair);
    }
    return map;
  };
  document.contents = mapOf(schema);
  return document.toString();
}

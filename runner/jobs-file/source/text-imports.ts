import { createRequire } from "node:module";
import { resolveAlias } from "../compile/tsconfig.js";

/** Starts a specifier that wants text. A `require` has no attributes, and Node 20 tells imports apart without them. */
export const TEXT_PREFIX = "cronward-text:";

export function mayImportText(source: string): boolean {
  return /\bwith\s*\{\s*["']?type["']?\s*:\s*["']text["']/.test(source);
}

export function resolveText(specifier: string, importer: string): string {
  const path = specifier.replace(TEXT_PREFIX, "");
  return createRequire(importer).resolve(resolveAlias(path, importer) ?? path);
}

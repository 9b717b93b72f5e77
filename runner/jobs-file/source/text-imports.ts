import { createRequire } from "node:module";
import { resolveAlias } from "../compile/tsconfig.js";

/** A `require` has no attributes, so in CommonJS the specifier says that it wants text. */
export const TEXT_PREFIX = "cronward-text:";

export function mayImportText(source: string): boolean {
  return /\bwith\b/.test(source) && /\btype["']?\s*:\s*["']text["']/.test(source);
}

export function resolveText(specifier: string, importer: string): string {
  const path = specifier.replace(TEXT_PREFIX, "");
  return createRequire(importer).resolve(resolveAlias(path, importer) ?? path);
}

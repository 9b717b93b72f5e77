// Which settings hold for a file. tsx knows only one tsconfig, and esbuild only the nearest, so both ask here.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type * as GetTsconfig from "get-tsconfig";
import { InputError, messageOf } from "../../../core/errors.js";
import { dependencyOf, fileImportedAs, TYPESCRIPT_OR_JSX } from "../project-files.js";
import { tsconfigAbove } from "./tsconfig-path.js";

export interface Tsconfig {
  path: string;
  options: GetTsconfig.TsConfigJson.CompilerOptions;
  references: string[];
  includes(file: string): boolean;
  /** The paths that `paths` and `baseUrl` give for an import. */
  expand(specifier: string): string[];
}

const parsed = new Map<string, Tsconfig>();

/** The nearest tsconfig or, if that leaves the file to one of its `references`, that one. */
export function tsconfigOf(file: string): Tsconfig | undefined {
  const path = TYPESCRIPT_OR_JSX.test(file) && !dependencyOf(file) && tsconfigAbove(file);
  if (!path) return undefined;
  const nearest = readTsconfig(path);
  if (nearest.includes(file)) return nearest;
  return nearest.references.map(readTsconfig).find((reference) => reference.includes(file)) ?? nearest;
}

/** The file that an import such as `@/mail` stands for. */
export function resolveAlias(specifier: string, importer: string): string | undefined {
  if (/^[./]|^(?:node|file|data):/.test(specifier)) return undefined;
  return tsconfigOf(importer)?.expand(specifier).map(fileImportedAs).find(Boolean);
}

export function readTsconfig(path: string): Tsconfig {
  try {
    if (!parsed.has(path)) parsed.set(path, parse(path));
  } catch (error) {
    const cause = messageOf(error);
    const hint = /^File .* not found/.test(cause) ? ' Install it, or correct "extends".' : "";
    throw new InputError(`Cannot read ${path}: ${cause}${hint}`);
  }
  return parsed.get(path)!;
}

function parse(path: string): Tsconfig {
  const library = createRequire(import.meta.url)("get-tsconfig") as typeof GetTsconfig;
  const config = library.parseTsconfig(path);
  const match = library.createFilesMatcher({ path, config }, true);
  return {
    path,
    options: config.compilerOptions ?? {},
    references: (config.references ?? [])
      .map((reference) => resolve(dirname(path), reference.path))
      .map((target) => (target.endsWith(".json") ? target : join(target, "tsconfig.json")))
      .filter(existsSync),
    includes: (file) => match(file) !== undefined,
    expand: library.createPathsMatcher({ path, config }) ?? (() => []),
  };
}

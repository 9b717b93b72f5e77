import { resolve } from "node:path";
import { compileFile } from "../compile/compile-file.js";
import { needsDecoratorMetadata } from "../compile/decorator-metadata.js";
import { readTsconfig, tsconfigOf, type Tsconfig } from "../compile/tsconfig.js";
import { isOwnCode, readText, SCRIPT } from "../project-files.js";
import { markTextImports, pinImports } from "./rewrite-imports.js";
import { mayImportText } from "./text-imports.js";

/** The one tsconfig that tsx knows. It applies it only to the files that it includes. */
export const TSX_TSCONFIG = process.env.TSX_TSCONFIG_PATH && resolve(process.env.TSX_TSCONFIG_PATH);

const prepared = new Map<string, string | undefined>();

/** Checks a file of the project. Returns code for tsx to take in its place, if tsx would get the source wrong. */
export function prepare(file: string): string | undefined {
  if (!isOwnCode(file)) return undefined;
  if (!prepared.has(file)) {
    const source = readText(file);
    prepared.set(
      file,
      isMisreadByTsx(file, source) ? markTextImports(pinImports(compileFile(file, source))) : undefined,
    );
  }
  return prepared.get(file);
}

function isMisreadByTsx(file: string, source: string): boolean {
  if (SCRIPT.test(file) && mayImportText(source)) return true;
  const tsconfig = tsconfigOf(file);
  if (!tsconfig) return false;
  if (needsDecoratorMetadata(file, source, tsconfig)) return true;
  const applied = TSX_TSCONFIG && readTsconfig(TSX_TSCONFIG).includes(file) ? readTsconfig(TSX_TSCONFIG) : undefined;
  if (applied === tsconfig) return false;
  return dependsOnClassOrJsxSettings(file, source) || keepsUnusedImports(applied) !== keepsUnusedImports(tsconfig);
}

function dependsOnClassOrJsxSettings(file: string, source: string): boolean {
  return file.endsWith("x") || /\bclass\b/.test(source);
}

function keepsUnusedImports(tsconfig: Tsconfig | undefined): boolean {
  return tsconfig?.options.verbatimModuleSyntax === true;
}

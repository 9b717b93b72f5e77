import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin, TransformOptions } from "esbuild";
import { compileFile } from "../compile/compile-file.js";
import { needsDecoratorMetadata } from "../compile/decorator-metadata.js";
import { loaderOf } from "../compile/esbuild.js";
import { resolveAlias, tsconfigOf } from "../compile/tsconfig.js";
import {
  dependencyOf,
  fileImportedAs,
  isOwnCode,
  nearestFile,
  readText,
  SCRIPT,
  TYPESCRIPT_OR_JSX,
} from "../project-files.js";
import { fileOf, onImport } from "./resolution.js";

/** esbuild applies no tsconfig to such a file. */
const FOUND_BY_PLUGIN = Symbol("found by a plugin");

/** What a file must be compiled with besides its tsconfig, if anything. */
export type ExtraOptions = (file: string, source: string) => TransformOptions | undefined;

/** Finds and reads the project's own files as run-job does from source. */
export function ownSources(extraOptions?: ExtraOptions): Plugin {
  return {
    name: "own-sources",
    setup(build) {
      onImport(build, /./, async (args) => {
        const { path, importer, resolveDir } = args;
        if (dependencyOf(importer) || !TYPESCRIPT_OR_JSX.test(importer) || args.with.type) return undefined;
        // esbuild would take a stale a.js that lies beside a.ts, and knows no `references` of a tsconfig.
        const meant = path.startsWith(".") ? fileImportedAs(resolve(resolveDir, path)) : resolveAlias(path, importer);
        const file = meant && realpathSync(meant);
        if (!file || dependencyOf(file)) return undefined;
        const found = await fileOf(build, args);
        const isStale = found?.replace(/\.[cm]?js$/, "") === file.replace(/\.([cm]?ts|tsx)$/, "");
        const isOverruled = found !== file && (isStale || !path.startsWith("."));
        return isOverruled ? { path: file, pluginData: FOUND_BY_PLUGIN } : undefined;
      });

      build.onLoad({ filter: /./, namespace: "file" }, ({ path: file, with: { type }, pluginData }) => {
        if (type === "text") return { contents: `export default ${JSON.stringify(readText(file))};` };
        if (type === "bytes" || !isOwnCode(file)) return undefined;

        const source = readText(file);
        const extra = SCRIPT.test(file) ? extraOptions?.(file, source) : undefined;
        if (!extra && !isMisreadByEsbuild(file, source, pluginData === FOUND_BY_PLUGIN)) return undefined;
        return { contents: compileFile(file, source, extra), loader: loaderOf(file) };
      });
    },
  };
}

function isMisreadByEsbuild(file: string, source: string, wasFoundByPlugin: boolean): boolean {
  const tsconfig = tsconfigOf(file);
  if (!tsconfig) return false;
  const nearest = nearestFile("tsconfig.json", file);
  return wasFoundByPlugin || tsconfig.path !== nearest || needsDecoratorMetadata(file, source, tsconfig);
}

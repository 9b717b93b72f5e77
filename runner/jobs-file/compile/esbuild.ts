import { createRequire } from "node:module";
import { extname } from "node:path";
import type * as Esbuild from "esbuild";

export function loaderOf(file: string): Esbuild.Loader {
  return extname(file).replace(/^\.[cm]?/, "") as Esbuild.Loader;
}

/** Loads esbuild only now: most starts from source leave every file to tsx. */
export function transform(file: string, source: string, options: Esbuild.TransformOptions): string {
  const { transformSync } = createRequire(import.meta.url)("esbuild") as typeof Esbuild;
  return transformSync(source, { sourcefile: file, loader: loaderOf(file), ...options }).code;
}

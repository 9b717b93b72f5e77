// What the plugins that resolve imports have in common.
import { isBuiltin } from "node:module";
import { relative } from "node:path";
import type { OnResolveArgs, OnResolveResult, PluginBuild, ResolveOptions } from "esbuild";
import { dependencyOf, isCommonJs } from "../project-files.js";

const ASKED_BY_PLUGIN = Symbol("asked by a plugin");

type Answer = OnResolveResult | undefined;

/** Hears of each import in a file that is not of one of Node's own modules. */
export function onImport(
  build: PluginBuild,
  filter: RegExp,
  answer: (args: OnResolveArgs) => Answer | Promise<Answer>,
): void {
  build.onResolve({ filter, namespace: "file" }, (args) =>
    args.pluginData === ASKED_BY_PLUGIN || args.kind === "entry-point" || isOfNode(args.path)
      ? undefined
      : answer(args),
  );
}

export function isOfNode(specifier: string): boolean {
  return isBuiltin(specifier) || specifier.startsWith("node:");
}

/** The file that esbuild finds for an import by itself, if any. */
export async function fileOf(
  build: PluginBuild,
  { path, importer, resolveDir, kind }: OnResolveArgs,
  changes: ResolveOptions = {},
): Promise<string | undefined> {
  const found = await build.resolve(path, { importer, resolveDir, kind, pluginData: ASKED_BY_PLUGIN, ...changes });
  return found.errors.length === 0 ? found.path : undefined;
}

export function becomesRequire({ kind, importer }: OnResolveArgs): boolean {
  return kind === "import-statement" && !dependencyOf(importer) && isCommonJs(importer);
}

/** Whether `import()` in the project's code reaches a package's CommonJS, whose `default` tsx would unwrap. */
export function isUnwrapped({ kind, importer }: OnResolveArgs, file: string): boolean {
  return (
    kind === "dynamic-import" && !dependencyOf(importer) && /node_modules\/.*\.c?js$/.test(file) && isCommonJs(file)
  );
}

/** The specifier by which a module in `folder` imports `file`. */
export function specifierFrom(folder: string, file: string): string {
  const path = relative(folder, file);
  return path.startsWith("../") ? path : `./${path}`;
}

// Node's hooks for `import`. Neither awaits, so they serve as synchronous hooks and in the hooks thread alike.
import type { LoadHook, ResolveHook } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { readText } from "../project-files.js";
import { resolveForeignAlias } from "./aliases.js";
import { handToTsx } from "./hand-to-tsx.js";
import { prepare } from "./prepare.js";
import { resolveText, TEXT_PREFIX } from "./text-imports.js";

export const resolve: ResolveHook = (specifier, context, next) => {
  if (!context.parentURL?.startsWith("file:") || isRequire(context)) return next(specifier, context);
  const importer = fileURLToPath(context.parentURL);
  if (context.importAttributes.type === "text" || specifier.startsWith(TEXT_PREFIX)) {
    const file = specifier.startsWith("file:") ? fileURLToPath(specifier) : resolveText(specifier, importer);
    return { url: pathToFileURL(file).href, format: "module", importAttributes: { type: "text" }, shortCircuit: true };
  }
  const aliased = resolveForeignAlias(specifier, importer);
  return next(aliased ? pathToFileURL(aliased).href : specifier, context);
};

export const load: LoadHook = (url, context, next) => {
  if (!url.startsWith("file:") || isRequire(context)) return next(url, context);
  // tsx puts a query into the path of some CommonJS files.
  const file = fileURLToPath(url.replace(/%3F[^/]*[?&]tsx-.*/, ""));
  if (context.importAttributes.type === "text") {
    return { format: "module", source: `export default ${JSON.stringify(readText(file))};`, shortCircuit: true };
  }
  const source = prepare(file);
  if (source !== undefined && context.format === "module") return { format: "module", source, shortCircuit: true };
  if (source !== undefined) handToTsx(file, source);
  return next(url, context);
};

/** Newer versions of Node pass these through the hooks too. They are left to require-hooks.ts. */
function isRequire({ conditions }: { conditions?: Iterable<string> }): boolean {
  return [...(conditions ?? [])].includes("require");
}

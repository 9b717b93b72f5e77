import Module from "node:module";
import { readText } from "../project-files.js";
import { resolveForeignAlias } from "./aliases.js";
import { handToTsx } from "./hand-to-tsx.js";
import { prepare } from "./prepare.js";
import { resolveText, TEXT_PREFIX } from "./text-imports.js";

/** Node 20 has no public hooks for `require`. tsx uses these too. */
interface CommonJsLoader {
  _load: (specifier: string, parent: Module | undefined, ...rest: unknown[]) => unknown;
  _extensions: Record<string, (module: Module, file: string) => unknown>;
}

/** Does for `require` what import-hooks.ts does for `import`. tsx must have put its own hooks in place. */
export function hookRequire(): void {
  const loader = Module as unknown as CommonJsLoader;
  const { _load: load, _extensions: extensions } = loader;

  loader._load = (specifier, parent, ...rest) => {
    const importer = parent?.filename?.replace(/\?tsx-.*/, "");
    if (importer && specifier.startsWith(TEXT_PREFIX)) return readText(resolveText(specifier, importer));
    return load((importer && resolveForeignAlias(specifier, importer)) ?? specifier, parent, ...rest);
  };

  for (const extension of Object.getOwnPropertyNames(extensions)) {
    const evaluate = extensions[extension]!;
    extensions[extension] = (module, path) => {
      const file = path.replace(/\?.*/, "");
      const code = prepare(file);
      if (code !== undefined) handToTsx(file, code);
      return evaluate(module, path);
    };
  }
}

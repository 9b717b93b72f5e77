import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Plugin } from "esbuild";
import { resolveAlias } from "../compile/tsconfig.js";
import { dependencyOf, foldersAbove, TYPESCRIPT_OR_JSX } from "../project-files.js";
import { becomesRequire, fileOf, isUnwrapped, onImport, specifierFrom } from "./resolution.js";
import { standIn } from "./stand-ins.js";

/** The name that the plugin's warnings carry. */
export const IMAGE_PACKAGES = "image-packages";

/** Leaves packages and native modules out, except a package of the workspace that is still to be compiled. */
export function imagePackages(outfile: string): Plugin {
  const resolveDir = [...foldersAbove(outfile)].find(existsSync);
  return {
    name: IMAGE_PACKAGES,
    setup(build) {
      onImport(build, /./, async (args) => {
        if (args.with.type === "text") return undefined;
        const isPackage = /^[@\w]/.test(args.path);
        const kind = becomesRequire(args) ? "require-call" : args.kind;
        const file = await fileOf(build, args, { kind });
        if (!file) {
          if (!isPackage || args.kind === "import-statement") return undefined;
          return { external: true, warnings: [{ text: `imports "${args.path}", which is not installed here` }] };
        }
        const isBuiltPackage = isPackage && !TYPESCRIPT_OR_JSX.test(file) && !resolveAlias(args.path, args.importer);
        if (!isBuiltPackage && !dependencyOf(file) && !file.endsWith(".node")) return undefined;

        // In a workspace, the name may mean another version of the package where the build lies, or none.
        const isNamedAlike = isPackage && (await fileOf(build, args, { kind, resolveDir })) === file;
        const path = isNamedAlike ? args.path : specifierFrom(dirname(outfile), file);
        if (isUnwrapped(args, file)) {
          const isRequiredAlike = (await fileOf(build, args, { kind: "require-call" })) === file;
          return standIn("unwrapped-external", isRequiredAlike ? path : specifierFrom(dirname(outfile), file));
        }
        const needsRequire = args.kind !== "require-call" && (kind === "require-call" || /\.(json|node)$/.test(file));
        return needsRequire ? standIn("external", path) : { path, external: true };
      });
    },
  };
}

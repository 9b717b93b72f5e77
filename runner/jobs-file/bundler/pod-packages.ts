import type { Plugin } from "esbuild";
import { dependencyOf } from "../project-files.js";
import { becomesRequire, fileOf, isOfNode, isUnwrapped, onImport, specifierFrom } from "./resolution.js";
import { standIn } from "./stand-ins.js";

const PACKAGE = /^[^./]/;

/** Native accelerators that their users, such as pg and ws, do without. */
const OPTIONAL_NATIVE_PACKAGES = ["bufferutil", "cpu-features", "fsevents", "pg-native", "utf-8-validate"];

/** Decides which packages a bundle holds. */
export const podPackages: Plugin = {
  name: "pod-packages",
  setup(build) {
    // A bundle's code stands inside a function, where no import statement may.
    build.onResolve({ filter: PACKAGE }, ({ path, kind }) =>
      isOfNode(path) && kind === "import-statement" ? standIn("external", path) : undefined,
    );

    onImport(build, PACKAGE, async (args) => {
      const { path, importer, kind } = args;
      if (args.with.type) return undefined;
      if (dependencyOf(importer)) {
        // A package names every driver that it could use. One that is missing fails where it is used, as from source.
        if (!OPTIONAL_NATIVE_PACKAGES.includes(path) && (await fileOf(build, args))) return undefined;
        return kind === "import-statement" ? standIn("external", path) : { path, external: true };
      }

      const root = build.initialOptions.absWorkingDir!;
      const file = await fileOf(build, args);
      if (file && isUnwrapped(args, file)) return standIn("unwrapped", specifierFrom(root, file));
      // A package may have one build for `import` and another for `require`.
      const required = becomesRequire(args) && (await fileOf(build, args, { kind: "require-call" }));
      return required && required !== file ? standIn("required", specifierFrom(root, required)) : undefined;
    });
  },
};

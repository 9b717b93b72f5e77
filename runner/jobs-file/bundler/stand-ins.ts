import type { OnResolveResult, Plugin } from "esbuild";

/**
 * Small modules that stand in for an import, by their namespace. Their specifiers start at the jobs file's folder,
 * so that the bytes of a build are the same anywhere.
 */
const STAND_INS = {
  /** Requires the module when the job runs. */
  external: (specifier: string) => `module.exports = require(${specifier});`,
  /** Requires the module, which the build holds. */
  required: (specifier: string) => `module.exports = require(${specifier});`,
  /** Gives the exports of an ES module that was compiled to CommonJS, where Node would put them all under `default`. */
  unwrapped: reexport,
  "unwrapped-external": reexport,
};

function reexport(specifier: string): string {
  return `import * as all from ${specifier}; export * from ${specifier}; export default all.default;`;
}

export function standIn(namespace: keyof typeof STAND_INS, path: string): OnResolveResult {
  return { namespace, path };
}

export const standIns: Plugin = {
  name: "stand-ins",
  setup(build) {
    const filter = /./;
    build.onResolve({ filter, namespace: "external" }, ({ path }) => ({ path, external: true }));
    build.onResolve({ filter, namespace: "unwrapped-external" }, ({ path }) => standIn("external", path));
    for (const [namespace, contentsFor] of Object.entries(STAND_INS)) {
      build.onLoad({ filter, namespace }, ({ path }) => ({
        contents: contentsFor(JSON.stringify(path)),
        resolveDir: build.initialOptions.absWorkingDir,
      }));
    }
  },
};

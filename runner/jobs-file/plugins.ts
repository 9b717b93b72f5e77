// The esbuild plugins of `buildBundle`.
import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { basename, dirname, relative } from "node:path";
import type { Plugin } from "esbuild";
import { runJobPath } from "./run-job-path.js";

/** Bundles the API of the cronward that is building, under a name that does not tell where that is installed. */
export const ownApi: Plugin = {
  name: "own-api",
  setup(build) {
    build.onResolve({ filter: /^cronward$/ }, () => ({ path: "api", namespace: "cronward" }));
    build.onLoad({ filter: /^api$/, namespace: "cronward" }, async () => {
      // A build of its own, since the one for an image would leave a package's name unresolved.
      const { outputFiles } = await build.esbuild.build({
        stdin: { contents: 'export * from "cronward";', resolveDir: dirname(runJobPath()) },
        absWorkingDir: dirname(runJobPath()),
        bundle: true,
        platform: "node",
        format: "esm",
        logLevel: "silent",
        write: false,
      });
      return { contents: outputFiles[0]!.text };
    });
  },
};

/** Turns the import of an external module into a call of `require`, which may stand inside a function. */
export const builtinsByRequire: Plugin = {
  name: "builtins-by-require",
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ path, kind }) => {
      const isExternal = isBuiltin(path) || path.startsWith("node:") || build.initialOptions.external?.includes(path);
      return isExternal && kind === "import-statement" ? { path, namespace: "external" } : undefined;
    });
    build.onLoad({ filter: /./, namespace: "external" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/** Keeps `__dirname`, `import.meta.url` and their like pointing at each source file, wherever `outfile` lies. */
export function sourceLocations(outfile: string): Plugin {
  return {
    name: "source-locations",
    setup(build) {
      build.onLoad({ filter: /\.[cm]?[jt]sx?$/, namespace: "file" }, async ({ path }) => {
        const source = await readFile(path, "utf8");
        if (!/__dirname|__filename|import\.meta/.test(source)) return undefined;
        // `define` holds for a whole build, so this file gets one of its own.
        const { outputFiles } = await build.esbuild.build({
          entryPoints: [path],
          absWorkingDir: dirname(path),
          outfile: `${basename(path)}.js`,
          banner: { js: declareLocation(relative(dirname(outfile), path)) },
          define: LOCATION_NAMES,
          sourcemap: "inline",
          sourcesContent: false,
          logLevel: "silent",
          write: false,
        });
        return { contents: outputFiles[0]!.text };
      });
    },
  };
}

const LOCATION_NAMES = {
  __dirname: "__cronwardSource.dirname",
  __filename: "__cronwardSource.filename",
  "import.meta.dirname": "__cronwardSource.dirname",
  "import.meta.filename": "__cronwardSource.filename",
  "import.meta.url": "__cronwardSource.url",
};

function declareLocation(fromOutfile: string): string {
  return `const __cronwardSource = __cronwardLocate(${JSON.stringify(fromOutfile)});`;
}

/** What a module built with `sourceLocations` starts with. CommonJS among the sources needs its `require` too. */
export const IMAGE_PRELUDE = `import { createRequire as __cronwardRequire } from "node:module";
const require = __cronwardRequire(import.meta.url);
function __cronwardLocate(path) {
  const filename = require("node:path").resolve(import.meta.dirname, path);
  return { filename, dirname: require("node:path").dirname(filename), url: require("node:url").pathToFileURL(filename).href };
}`;

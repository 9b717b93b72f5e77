import { dirname, relative } from "node:path";
import type { ExtraOptions } from "./own-sources.js";

const LOCATION_NAMES = {
  __dirname: "__cronwardSource.dirname",
  __filename: "__cronwardSource.filename",
  "import.meta.dirname": "__cronwardSource.dirname",
  "import.meta.filename": "__cronwardSource.filename",
  "import.meta.url": "__cronwardSource.url",
  "import.meta.resolve": "__cronwardSource.resolveUrl",
  "require.resolve": "__cronwardSource.resolvePath",
};

/** Keeps `__dirname`, `import.meta.url` and their like pointing at each source file, wherever `outfile` lies. */
export function sourceLocations(outfile: string): ExtraOptions {
  return (file, source) => {
    if (!/__dirname|__filename|import\.meta|require\.resolve/.test(source)) return undefined;
    const location = `const __cronwardSource = __cronwardLocate(${JSON.stringify(relative(dirname(outfile), file))});`;
    return { banner: location, define: LOCATION_NAMES };
  };
}

/** What a module built with `sourceLocations` starts with. CommonJS among the sources needs `require` and `module`. */
export const IMAGE_PRELUDE = `import { createRequire as __cronwardRequire } from "node:module";
const require = __cronwardRequire(import.meta.url);
const __cronwardModule = {};
function __cronwardLocate(path) {
  const filename = require("node:path").resolve(import.meta.dirname, path);
  const url = require("node:url").pathToFileURL(filename).href;
  const resolveUrl = (name) => (name.startsWith(".") ? new URL(name, url).href : import.meta.resolve(name));
  return { filename, url, resolveUrl, resolvePath: __cronwardRequire(filename).resolve, dirname: require("node:path").dirname(filename) };
}`;

import { realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import type { BuildFailure, BuildOptions, Metafile } from "esbuild";
import { InputError } from "../../core/errors.js";
import { formatOf, HEADER } from "./format.js";
import { builtinsByRequire, IMAGE_PRELUDE, ownApi, sourceLocations } from "./plugins.js";
import { checkPortability, LOCATION_STAND_INS, OPTIONAL_NATIVE_PACKAGES } from "./portability.js";

export { NeedsImageError } from "./portability.js";

export interface Bundle {
  code: string;
  /** The content of the ConfigMap's key. */
  compressed: Buffer;
  /** What might not work without an image. */
  warnings: string[];
}

export interface BundleOptions {
  /** Makes an ES module that is run inside a copy of the project, where it finds its npm packages and files. */
  forImage?: boolean;
  /** Where that module will be written, which it finds them from.  */
  outfile?: string;
}

/** Brotli's best takes seconds for each megabyte, and beyond this size it cannot make a bundle fit a ConfigMap. */
const BEST_COMPRESSION_LIMIT_BYTES = 16 * 1024 * 1024;

/** The same sources give the same bytes, in any folder. */
export async function buildBundle(path: string, options: BundleOptions = {}): Promise<Bundle> {
  const { forImage = false, outfile = path } = options;
  if (formatOf(path) !== "source") throw new InputError(`${path} is built already. Give --jobs its source.`);
  const entry = realpathSync(path);

  const { code, metafile } = await compile(entry, forImage ? imageOptions(entry, resolve(outfile)) : podOptions(entry));
  const warnings = forImage ? [] : checkPortability(code, metafile);
  const quality = code.length > BEST_COMPRESSION_LIMIT_BYTES ? 5 : constants.BROTLI_MAX_QUALITY;
  const compressed = brotliCompressSync(code, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } });
  return { code, compressed, warnings };
}

/**
 * CommonJS that exports a promise of the jobs file's exports, which Node can run from memory, and fast. esbuild allows
 * top-level await only in an ES module, so we ask for one that has no imports or exports, and wrap it in a function.
 */
function podOptions(entry: string): BuildOptions {
  const contents = `import * as jobs from ${JSON.stringify(`./${basename(entry)}`)}; __cronwardJobs = jobs;`;
  return {
    stdin: { contents, resolveDir: dirname(entry), sourcefile: "cronward-entry" },
    outfile: "jobs.bundle.js",
    banner: {
      js: `${HEADER.bundle}\nmodule.exports = (async () => { "use strict"; let __cronwardJobs; ${LOCATION_STAND_INS.declarations}`,
    },
    footer: { js: "return __cronwardJobs; })();" },
    define: LOCATION_STAND_INS.define,
    external: OPTIONAL_NATIVE_PACKAGES,
    loader: { ".node": "empty" },
    resolveExtensions: [".tsx", ".ts", ".jsx", ".js", ".json", ".node"],
    plugins: [ownApi, builtinsByRequire],
  };
}

function imageOptions(entry: string, outfile: string): BuildOptions {
  return {
    entryPoints: [entry],
    outfile,
    packages: "external",
    banner: { js: `${HEADER.image}\n${IMAGE_PRELUDE}` },
    plugins: [ownApi, sourceLocations(outfile)],
  };
}

async function compile(entry: string, options: BuildOptions): Promise<{ code: string; metafile: Metafile }> {
  const { build } = await import("esbuild");
  try {
    const { outputFiles, metafile } = await build({
      ...options,
      absWorkingDir: dirname(entry),
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node20.19",
      keepNames: true,
      sourcemap: "inline",
      sourcesContent: false,
      logLevel: "silent",
      metafile: true,
      write: false,
    });
    return { code: outputFiles[0]!.text, metafile };
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    throw new InputError(first.location ? `${first.location.file}:${first.location.line}: ${first.text}` : first.text);
  }
}

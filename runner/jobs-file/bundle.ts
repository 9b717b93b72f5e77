import { realpathSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import type { BuildFailure, BuildOptions } from "esbuild";
import { InputError } from "../../core/errors.js";
import { imagePackages } from "./bundler/image-packages.js";
import { ownApi } from "./bundler/own-api.js";
import { ownSources } from "./bundler/own-sources.js";
import { withoutPinoTransports } from "./bundler/pino-transports.js";
import { podPackages } from "./bundler/pod-packages.js";
import {
  checkBundle,
  checkImageBuild,
  LOCATION_STAND_INS,
  UNFOLLOWED_IMPORTS,
  type Built,
} from "./bundler/portability.js";
import { sequelizeDrivers } from "./bundler/sequelize-drivers.js";
import { IMAGE_PRELUDE, sourceLocations } from "./bundler/source-locations.js";
import { standIns } from "./bundler/stand-ins.js";
import { TARGET } from "./compile/compile-file.js";
import { formatOf, HEADER } from "./format.js";
import { IMPLIED_EXTENSIONS } from "./project-files.js";

export { NeedsImageError } from "./bundler/needs-image.js";

export interface Bundle {
  code: string;
  /** The content of the ConfigMap's key. */
  compressed: Buffer;
  /** What might not work as it does from source. */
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

  const built = await compile(entry, forImage ? imageOptions(entry, resolve(outfile)) : podOptions(entry));
  const warnings = forImage ? checkImageBuild(built, relative(dirname(entry), dirname(outfile))) : checkBundle(built);
  const { code } = built;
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
    loader: { ".node": "empty" },
    plugins: [ownApi, standIns, ownSources(), podPackages, sequelizeDrivers, withoutPinoTransports],
  };
}

function imageOptions(entry: string, outfile: string): BuildOptions {
  return {
    entryPoints: [entry],
    outfile,
    ignoreAnnotations: true,
    define: { module: "__cronwardModule" },
    banner: { js: `${HEADER.image}\n${IMAGE_PRELUDE}` },
    plugins: [ownApi, standIns, ownSources(sourceLocations(outfile)), imagePackages(outfile)],
  };
}

async function compile(entry: string, options: BuildOptions): Promise<Built> {
  const { build } = await import("esbuild");
  try {
    const { outputFiles, metafile, warnings } = await build({
      ...options,
      absWorkingDir: dirname(entry),
      bundle: true,
      platform: "node",
      format: "esm",
      target: TARGET,
      // As Node resolves. esbuild would also take a package's `module` field and condition.
      mainFields: ["main"],
      conditions: ["module-sync"],
      resolveExtensions: [...IMPLIED_EXTENSIONS, ".node"],
      logOverride: Object.fromEntries(UNFOLLOWED_IMPORTS.map((id) => [id, "warning"])),
      keepNames: true,
      sourcemap: "inline",
      sourcesContent: false,
      logLevel: "silent",
      metafile: true,
      write: false,
    });
    // From source, `import "x"` runs x even if its package claims to have no side effects.
    if (!options.ignoreAnnotations && warnings.some(({ id }) => id === "ignored-bare-import")) {
      return await compile(entry, { ...options, ignoreAnnotations: true });
    }
    return { code: outputFiles[0]!.text, metafile, messages: warnings };
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    if (first.detail instanceof InputError) throw first.detail;
    throw new InputError(first.location ? `${first.location.file}:${first.location.line}: ${first.text}` : first.text);
  }
}

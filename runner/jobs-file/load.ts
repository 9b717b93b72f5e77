import { Module } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { brotliDecompressSync } from "node:zlib";
import { InputError } from "../../core/errors.js";
import { unlessStranded } from "../stranded.js";
import { checkJobs, type LoadedJob } from "./check.js";
import { formatOf, readJobsFile, type JobsFileFormat } from "./format.js";
import { explainLoadFailure } from "./load-failure.js";
import { readText } from "./project-files.js";
import { throwPreloadFailure } from "./source/preload-failure.js";

/** Evaluates a jobs file in this process. Whatever goes wrong is an InputError. */
export async function loadJobs(path: string): Promise<{ jobs: LoadedJob[]; exports: object }> {
  const format = formatOf(path);
  process.setSourceMapsEnabled(true);
  let evaluated: Evaluated;
  try {
    evaluated = await unlessStranded(evaluate(resolve(path), format));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(await explainLoadFailure(path, error));
  }
  return { jobs: checkJobs(path, evaluated.jobs), exports: evaluated.exports };
}

type Exports = { default?: unknown };
type Evaluated = { jobs: unknown; exports: Exports };

async function evaluate(path: string, format: JobsFileFormat): Promise<Evaluated> {
  const exports = exportsOf((await importAs(format, path)) as Exports);
  const listed = exports.default;
  return { jobs: await (typeof listed === "function" ? (listed as () => unknown)() : listed), exports };
}

function importAs(format: JobsFileFormat, path: string): unknown {
  switch (format) {
    case "compressed":
      return runCommonJs(brotliDecompressSync(readJobsFile(path)).toString(), path);
    case "bundle":
      return runCommonJs(readJobsFile(path).toString(), path);
    case "source":
      throwPreloadFailure();
      // An image has none of the hooks that check each file.
      readText(path);
      return import(pathToFileURL(path).href);
    case "image":
      return import(pathToFileURL(path).href);
  }
}

/** From memory, as a pod's file system may be read-only. Unlike node:vm, Node's own loader applies source maps. */
function runCommonJs(code: string, path: string): unknown {
  const module = new Module(path) as Module & { _compile(code: string, path: string): void };
  module.filename = path;
  module._compile(code, path);
  return module.exports;
}

/** An ES module that was compiled to CommonJS has its exports one level deeper. */
function exportsOf(module: Exports): Exports {
  const inner = module.default as Exports | undefined;
  return inner?.default ? inner : module;
}

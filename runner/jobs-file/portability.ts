// Finds what a bundle cannot take along into a pod.
import { SourceMap, type SourceMapPayload, type SourceMapping } from "node:module";
import type { Metafile } from "esbuild";
import { InputError } from "../../core/errors.js";

/** The code needs something that only an image can hold. */
export class NeedsImageError extends InputError {}

/** Native accelerators that their users, such as pg and ws, do without. */
export const OPTIONAL_NATIVE_PACKAGES = ["bufferutil", "cpu-features", "fsevents", "pg-native", "utf-8-validate"];

/** Names for a module's location. Found in the output, they are real uses: no comments, and no code that was dropped. */
export const LOCATION_STAND_INS = {
  define: {
    __dirname: "__cronwardHere.dirname",
    __filename: "__cronwardHere.filename",
    "import.meta": "__cronwardHere.meta",
  },
  declarations:
    "const __cronwardHere = { dirname: __dirname, filename: __filename, " +
    'meta: { dirname: __dirname, filename: __filename, url: require("node:url").pathToFileURL(__filename).href } };',
};

const LOCATION = /__cronwardHere\.(?:(dirname|filename)|meta\.(url|dirname|filename|resolve))/;
const READS_FILE = /\b(readFile|readdir|createReadStream)(Sync)?\b/;
const RELATIVE_FILE = /\b(?:readFile|readdir|createReadStream)(?:Sync)?\d*\)?\(["'`](?![/$])/;
const NATIVE_PATH = /["'`][^"'`\s]*\/[^"'`\s]*\.node["'`]/;
const NATIVE_LOADER = /node_modules\/(bindings|node-gyp-build[^/]*|(@mapbox\/)?node-pre-gyp)\//;

/** Throws where the code is sure to fail in a pod, and returns a warning for each dependency that might. */
export function checkPortability(code: string, metafile: Metafile): string[] {
  assertNoNativeImport(metafile);

  const warnings = new Map<string, string>();
  const originOf = originsIn(code);
  for (const [index, line] of code.split("\n").entries()) {
    const relative = RELATIVE_FILE.exec(line);
    const reader = relative && originOf(index, relative.index);
    if (reader)
      warnings.set(
        line,
        `${reader.originalSource}:${reader.originalLine + 1} reads a file by a relative path, which a bundle does not hold`,
      );

    const match = LOCATION.exec(line) ?? (line.includes(".node") ? NATIVE_PATH.exec(line) : null);
    const origin = match && !/^\s*(\/\/|\/?\*)/.test(line) && originOf(index, match.index);
    if (!origin) continue;

    const place = `${origin.originalSource}:${origin.originalLine + 1}`;
    const [text, variable, property] = match;
    if (!variable && !property) throw new NeedsImageError(`${place} needs the native module ${text}`);

    const use = `${place} uses ${variable ? `__${variable}` : `import.meta.${property}`}`;
    const dependency = packageOf(origin.originalSource);
    if (!dependency || READS_FILE.test(line)) {
      throw new NeedsImageError(`${use} to find a file beside its source, and a bundle holds only code`);
    }
    if (!warnings.has(dependency)) {
      warnings.set(dependency, `${use}; if the job makes ${dependency} read a file of its own, it needs an image`);
    }
  }
  return [...warnings.values()];
}

function assertNoNativeImport({ inputs }: Metafile): void {
  for (const [importer, { imports }] of Object.entries(inputs)) {
    if (NATIVE_LOADER.test(importer)) continue;
    const native = imports.find(
      ({ path, external }) => !external && (path.endsWith(".node") || NATIVE_LOADER.test(path)),
    );
    if (native)
      throw new NeedsImageError(`${importer} needs a native module (it loads ${native.original ?? native.path})`);
  }
}

function originsIn(code: string): (line: number, column: number) => SourceMapping | undefined {
  const json = Buffer.from(code.slice(code.lastIndexOf(",") + 1), "base64").toString();
  const map = new SourceMap(JSON.parse(json) as SourceMapPayload);
  return (line, column) => {
    const entry = map.findEntry(line, column);
    return "originalSource" in entry ? entry : undefined;
  };
}

function packageOf(file: string): string | undefined {
  return /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1];
}

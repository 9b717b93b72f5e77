// Finds what a build cannot take along from the sources.
import type { Message, Metafile } from "esbuild";
import { dependencyOf } from "../project-files.js";
import { IMAGE_PACKAGES } from "./image-packages.js";
import { NeedsImageError } from "./needs-image.js";
import { checkPinoTransports } from "./pino-transports.js";
import { RELATIVE_COMMAND, RELATIVE_FILE, RELATIVE_SCRIPT } from "./relative-paths.js";
import { searchIn, type Search } from "./search.js";
import { checkSequelizeDialects } from "./sequelize-drivers.js";

export interface Built {
  code: string;
  metafile: Metafile;
  /** What esbuild warned of. */
  messages: Message[];
}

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
const NATIVE_PATH = /["'`][^"'`\s/]*\/[^"'`\s]*\.node["'`]/;
const NATIVE_LOADER = /node_modules\/(bindings|node-gyp-build[^/]*|(@mapbox\/)?node-pre-gyp)\//;
const TYPESCRIPT_FILE = /["'`][^"'`\s]*(?:\.[cm]?tsx?|\{[.\w,]*\bts\b[.\w,]*\})["'`](?!\()/;

/** What esbuild reports of an import that it cannot follow, by the ID of its message. */
export const UNFOLLOWED_IMPORTS = ["empty-glob", "unsupported-dynamic-import", "unsupported-require-call"];

/** Throws where the code is sure to fail in a pod, and returns a warning for each place where it might. */
export function checkBundle({ code, metafile, messages }: Built): string[] {
  assertNoNativeImport(metafile);
  const search = searchIn(code, metafile);
  const [native] = search(NATIVE_PATH);
  if (native) throw new NeedsImageError(`${native.place} needs the native module ${native.match[0]}`);

  const ownResolves = search(/\b__require\.resolve\(/).filter(({ dependency }) => !dependency);
  return [
    ...checkPinoTransports(search, metafile),
    ...checkSequelizeDialects(search),
    ...warnAt(search(RELATIVE_FILE), "reads a file by a relative path, which a bundle does not hold"),
    ...warnAt(
      [RELATIVE_SCRIPT, RELATIVE_COMMAND].flatMap(search),
      "runs a file by a relative path, which a bundle does not hold",
    ),
    ...warnAt(ownResolves, "uses require.resolve to find a file, which a bundle does not hold"),
    ...checkLocations(search),
    ...warnAt(unfollowedImports(messages), "imports by a computed name, and the bundle does not hold that module"),
  ];
}

/** An image has every file, but nothing that compiles one. */
export function checkImageBuild({ code, metafile, messages }: Built, outputFolder: string): string[] {
  const search = searchIn(code, metafile, outputFolder);
  const typeScriptFiles = search(TYPESCRIPT_FILE).filter(({ match }) => !match.input.includes("__cronwardLocate("));
  const missingPackages = messages.filter(({ pluginName }) => pluginName === IMAGE_PACKAGES);
  return [
    ...missingPackages.map((message) => `${placeOf(message)} ${message.text}`),
    ...warnAt(typeScriptFiles, "names a TypeScript file; an image loads it without tsx, apart from the build"),
    ...warnAt(
      unfollowedImports(messages),
      "imports by a computed name; an image looks from the built file, without tsx",
    ),
  ];
}

function warnAt(places: { place: string }[], warning: string): string[] {
  return [...new Set(places.map(({ place }) => `${place} ${warning}`))];
}

function placeOf({ location }: Message): string {
  return `${location?.file}:${location?.line}`;
}

function checkLocations(search: Search): string[] {
  const warnings = new Map<string, string>();
  for (const { match, place, dependency } of search(LOCATION)) {
    const [, variable, property] = match;
    const use = `${place} uses ${variable ? `__${variable}` : `import.meta.${property}`}`;
    if (!dependency || READS_FILE.test(match.input)) {
      throw new NeedsImageError(`${use} to find a file beside its source, and a bundle holds only code`);
    }
    if (!warnings.has(dependency)) {
      warnings.set(dependency, `${use}; if the job makes ${dependency} read a file of its own, it needs an image`);
    }
  }
  return [...warnings.values()];
}

/** In the project's own files. Many a package has one that no job reaches. */
function unfollowedImports(messages: Message[]): { place: string }[] {
  return messages
    .filter(({ id }) => UNFOLLOWED_IMPORTS.includes(id))
    .map((message) => ({ place: placeOf(message) }))
    .filter(({ place }) => !dependencyOf(place));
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

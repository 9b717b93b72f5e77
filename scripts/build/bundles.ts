import { join, relative } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { DIST, ROOT, writeOutput } from "./write-output.js";

export const API_ENTRY = "runner/api/index.ts";

/** An ES module has no `require`, and CommonJS dependencies load Node's own modules with it. */
const DEFINE_REQUIRE = `import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);`;

const OPERATOR_MAIN = "operator-main.mjs";
const OPERATOR_ARCHIVE = "operator-archive.mjs";
const ARCHIVE_CONTRACT = "archive-contract.mjs";
const SERVER_MAIN = "server-main.mjs";
const PROXY_AGENTS = "proxy-agents.cjs";

/** Node parses a whole file before it runs any of it. This leaves an import to another bundle, which can come later. */
function importingFrom(bundle: string, filter: RegExp): Plugin {
  return {
    name: bundle,
    setup: (build) => build.onResolve({ filter }, () => ({ path: `./${bundle}`, external: true })),
  };
}

/** pg asks for these only when told to use libpq, or in a Cloudflare Worker. */
const IN_IMAGE: BuildOptions = {
  format: "esm",
  banner: { js: DEFINE_REQUIRE },
  external: ["pg-native", "pg-cloudflare"],
};

/** With a copy of ArchiveError in each of the operator's bundles, `instanceof` would not know the other's. */
const SHARING_CONTRACT = importingFrom(ARCHIVE_CONTRACT, /\/archive\/writing\.js$/);

/** Node starts CommonJS faster. In these bundles `import.meta` describes the bundle, not the source file. */
const COMMAND: BuildOptions = {
  format: "cjs",
  // The directive counts only before the first statement, and esbuild puts its own after the banner.
  banner: {
    js: `#!/usr/bin/env node\n"use strict";\nconst importMeta = { get url() { return require("node:url").pathToFileURL(__filename).href; } };`,
  },
  define: {
    "import.meta.url": "importMeta.url",
    "import.meta.dirname": "__dirname",
    "import.meta.filename": "__filename",
  },
  plugins: [importingFrom(PROXY_AGENTS, /^\.\/proxy-agents\.js$/)],
};

/**
 * Node parses all of a bundle at every start, so these stay in node_modules until a command imports them.
 * Each must have a CommonJS build: the default import of an external ES module would come out as its namespace.
 */
const LARGE_LIBRARIES = [
  "cron-parser",
  "cronstrue",
  "esbuild",
  "ical.js",
  "nodemailer",
  "table",
  "tsx",
  "tzdata",
  "yaml",
  "zod",
];

/** Less to parse. The names stay and the lines are short, for the sake of stack traces. */
const COMPACT: BuildOptions = { minifyWhitespace: true, minifySyntax: true, lineLimit: 120 };

/**
 * Moves what the declarations in cli/commands/ import when a command runs into a bundle of its own, so that `--help`
 * and a mistake in the usage need not parse it.
 */
function withCommandsApart(name: string): Plugin {
  return {
    name,
    setup(build) {
      const modules = new Set<string>();
      build.onResolve({ filter: /^\.\.\// }, ({ kind, path, resolveDir }) => {
        if (kind !== "dynamic-import") return undefined;
        const module = JSON.stringify(`./${relative(ROOT, join(resolveDir, path))}`);
        modules.add(module);
        return { path: module, namespace: name };
      });
      build.onResolve({ filter: /^/, namespace: name }, ({ path }) => ({ path, external: true }));
      build.onLoad({ filter: /^/, namespace: name }, ({ path }) => ({
        contents: `module.exports = require("./${name}")[${path}]();`,
      }));
      build.onEnd(() => {
        const loaders = [...modules].sort().map((module) => `${module}: () => require(${module})`);
        const stdin = { contents: `module.exports = { ${loaders.join()} };`, resolveDir: ROOT };
        return bundle(name, { ...COMMAND, ...COMPACT, stdin, external: LARGE_LIBRARIES });
      });
    },
  };
}

const PAGE: BuildOptions = { platform: "browser", format: "esm", target: "es2023", minify: true };

const BUNDLES: Record<string, BuildOptions> = {
  "operator.mjs": {
    entryPoints: ["operator/start.ts"],
    format: "esm",
    plugins: [importingFrom(OPERATOR_MAIN, /^\.\/main\.js$/)],
  },
  [OPERATOR_MAIN]: {
    ...IN_IMAGE,
    entryPoints: ["operator/main.ts"],
    plugins: [SHARING_CONTRACT, importingFrom(OPERATOR_ARCHIVE, /\/archive\/writer\.js$/)],
  },
  [OPERATOR_ARCHIVE]: { ...IN_IMAGE, entryPoints: ["archive/writer.ts"], plugins: [SHARING_CONTRACT] },
  [ARCHIVE_CONTRACT]: { entryPoints: ["core/archive/writing.ts"], format: "esm" },
  "server.mjs": {
    entryPoints: ["server/start.ts"],
    format: "esm",
    plugins: [importingFrom(SERVER_MAIN, /^\.\/main\.js$/)],
  },
  [SERVER_MAIN]: { ...IN_IMAGE, entryPoints: ["server/main.ts"] },
  // The image has no node_modules. These two read TypeScript, which only a laptop does.
  "run-job.cjs": { ...COMMAND, entryPoints: ["runner/main.ts"], external: ["esbuild", "tsx"], ...COMPACT },
  "cli.cjs": { ...COMMAND, entryPoints: ["cli/main.ts"], plugins: [withCommandsApart("cli-commands.cjs")], ...COMPACT },
  "shim.cjs": { ...COMMAND, entryPoints: ["local/shim/main.ts"] },
  "source-preload.mjs": { entryPoints: ["runner/jobs-file/source/preload.ts"], format: "esm", packages: "external" },
  "source-hooks.mjs": { entryPoints: ["runner/jobs-file/source/import-hooks.ts"], format: "esm", packages: "external" },
  [PROXY_AGENTS]: { entryPoints: ["net/proxy-agents.ts"], format: "cjs" },
  "dashboard.js": { ...PAGE, entryPoints: ["dashboard/page/main.tsx"] },
  "dashboard.css": { ...PAGE, entryPoints: ["dashboard/page/style.css"] },
  "index.mjs": { entryPoints: [API_ENTRY], format: "esm", packages: "external" },
  "index.cjs": { entryPoints: [API_ENTRY], format: "cjs", packages: "external" },
};

async function bundle(name: string, options: BuildOptions): Promise<void> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    outfile: join(DIST, name),
    bundle: true,
    platform: "node",
    target: "node20.19",
    logLevel: "warning",
    ...options,
    write: false,
  });
  for (const { path, text } of outputFiles) await writeOutput(path, text);
}

/** Writes every bundle that compiles, and then fails if one did not. */
export async function buildBundles(): Promise<void> {
  const builds = Object.entries(BUNDLES).map(([name, options]) => bundle(name, options));
  await Promise.allSettled(builds);
  await Promise.all(builds);
}

// Bundles each program into one file in dist/, so that an image needs no node_modules.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type BuildOptions } from "esbuild";

const SHEBANG = "#!/usr/bin/env node";
/** An ES module has no `require`, and CommonJS dependencies load Node's own modules with it. */
const DEFINE_REQUIRE = `import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);`;

const bundles: { entry: string; output: string; format: BuildOptions["format"]; banner: string }[] = [
  { entry: "operator/main.ts", output: "operator.mjs", format: "esm", banner: DEFINE_REQUIRE },
  // Every run pays for this one's start, and Node starts CommonJS faster. esbuild makes a file with a shebang executable.
  { entry: "runner/main.ts", output: "run-job.cjs", format: "cjs", banner: SHEBANG },
];

await Promise.all(
  bundles.map(({ entry, output, format, banner }) =>
    build({
      absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
      entryPoints: [entry],
      outfile: join("dist", output),
      format,
      banner: { js: banner },
      bundle: true,
      platform: "node",
      target: "node20.19",
      logLevel: "warning",
    }),
  ),
);

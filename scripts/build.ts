// Bundles each program into one file in dist/, so that an image needs no node_modules.
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type BuildOptions } from "esbuild";

const SHEBANG = "#!/usr/bin/env node";
/** An ES module has no `require`, and CommonJS dependencies load Node's own modules with it. */
const DEFINE_REQUIRE = `import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);`;

const bundles: { entry: string; output: string; format: BuildOptions["format"]; banner: string }[] = [
  { entry: "operator/main.ts", output: "operator.mjs", format: "esm", banner: DEFINE_REQUIRE },
  // Every run pays for this one's start, and Node starts CommonJS faster.
  { entry: "runner/main.ts", output: "run-job.cjs", format: "cjs", banner: SHEBANG },
];

const root = fileURLToPath(new URL("..", import.meta.url));

for (const { entry, output, format, banner } of bundles) {
  const outfile = join(root, "dist", output);
  await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile,
    format,
    banner: { js: banner },
    bundle: true,
    platform: "node",
    target: "node20.19",
    logLevel: "warning",
  });
  if (banner.startsWith(SHEBANG)) await chmod(outfile, 0o755);
}

import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { tsconfigAbove } from "./compile/tsconfig-path.js";
import { formatOf } from "./format.js";

/** What Node must be started with to load the jobs file. */
export function loaderFor(runJob: string, jobsFile: string): { nodeOptions: string[]; env: NodeJS.ProcessEnv } {
  // The image has no tsx. There, source is left to Node, which reads JavaScript and plain TypeScript.
  if (formatOf(jobsFile) !== "source" || !hasTsx(runJob)) return { nodeOptions: [], env: process.env };
  return {
    nodeOptions: ["--import", pathToFileURL(join(dirname(runJob), "source-preload.mjs")).href],
    // tsx would look from the working directory, and the bundler looks from the file.
    env: { TSX_TSCONFIG_PATH: tsconfigAbove(realpathSync(jobsFile)), ...process.env },
  };
}

function hasTsx(runJob: string): boolean {
  try {
    return Boolean(createRequire(runJob).resolve("tsx"));
  } catch {
    return false;
  }
}

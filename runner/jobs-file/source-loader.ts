import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { formatOf } from "./format.js";

/** What Node must be started with to load the jobs file. */
export function loaderFor(runJob: string, jobsFile: string): { nodeOptions: string[]; env: NodeJS.ProcessEnv } {
  return {
    nodeOptions: formatOf(jobsFile) === "source" ? typeScriptOptions(runJob) : [],
    env: { TSX_TSCONFIG_PATH: tsconfigAbove(resolve(jobsFile)), ...process.env },
  };
}

/** tsx would look from the working directory, and the bundler looks from the file. */
function tsconfigAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return existsSync(join(folder, "tsconfig.json")) ? join(folder, "tsconfig.json") : tsconfigAbove(folder);
}

function typeScriptOptions(runJob: string): string[] {
  try {
    return ["--import", pathToFileURL(createRequire(runJob).resolve("tsx")).href];
  } catch {
    // The image has no tsx. There, source is left to Node, which reads JavaScript and plain TypeScript.
    return [];
  }
}

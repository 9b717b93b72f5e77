import { join, resolve } from "node:path";

/** The built run-job. It lies beside the built CLI; code that runs from source finds it from the repository's root. */
export function runJobPath(): string {
  const isBuilt = typeof __filename === "string" && !__filename.endsWith(".ts");
  return join(isBuilt ? __dirname : resolve("dist"), "run-job.cjs");
}

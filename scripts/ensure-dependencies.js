// Runs `npm ci` unless node_modules matches the lock file, so that a command works alone in a fresh clone.
// Plain JavaScript with no dependencies: nothing is installed yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const root = new URL("..", import.meta.url);

function packagesIn(lockFile) {
  const file = new URL(lockFile, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {};
}

// npm writes its hidden lock file last, so an interrupted install has none.
const installed = packagesIn("node_modules/.package-lock.json");
const upToDate = Object.entries(packagesIn("package-lock.json"))
  .filter(([path, { optional }]) => path !== "" && !optional)
  .every(([path, { version }]) => installed[path]?.version === version);

if (!upToDate) {
  console.error("Installing npm dependencies");
  // Standard input and output belong to the command that follows.
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd: root,
    stdio: ["ignore", process.stderr, process.stderr],
  });
  process.exitCode = status ?? 1;
}

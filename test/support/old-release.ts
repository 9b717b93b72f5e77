// The release that upgrades are tested from, built from Git's history with its own dependencies.
import { execFile, spawnSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { ROOT } from "../harness/paths.js";

export const OLD_RELEASE = "7542bf7";

/** A shallow clone or a tarball lacks it. */
export const hasOldRelease =
  spawnSync("git", ["cat-file", "-e", `${OLD_RELEASE}^{commit}`], { cwd: ROOT }).status === 0;

const run = (cwd: string, program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd });

/** Gives a folder with its source and its dist/, which is removed after the test. */
export async function buildOldRelease(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "cronward-old-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  await run(ROOT, "git", "archive", "--output", join(folder, "source.tar"), OLD_RELEASE);
  await run(folder, "tar", "-xf", "source.tar");
  await run(folder, "npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund");
  const build = `import("./scripts/build/bundles.ts").then(({ buildBundles }) => buildBundles())`;
  await run(folder, process.execPath, "--import=tsx", "--eval", build);
  return folder;
}

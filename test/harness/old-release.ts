// The release that upgrades are tested from, built once from Git's history with its own dependencies.
import { spawnSync } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { cached } from "./cache.js";
import { report, run } from "./commands.js";
import { ROOT } from "./paths.js";

export const OLD_RELEASE = "7542bf7";

/** A shallow clone or a tarball lacks it. */
export function hasOldRelease(): boolean {
  return spawnSync("git", ["cat-file", "-e", `${OLD_RELEASE}^{commit}`], { cwd: ROOT }).status === 0;
}

/** Gives a folder with its source and its dist/. The first call needs npm's registry, which the cluster cannot reach. */
export function buildOldRelease(): Promise<string> {
  return cached(`release-${OLD_RELEASE}`, async (cwd) => {
    report(`Building release ${OLD_RELEASE}`);
    await mkdir(cwd, { recursive: true });
    await run(["git", "archive", "--output", join(cwd, "source.tar"), OLD_RELEASE], { cwd: ROOT });
    await run(["tar", "-xf", "source.tar"], { cwd });
    await run(["npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"], { cwd });
    const build = `import("./scripts/build/bundles.ts").then(({ buildBundles }) => buildBundles())`;
    await run([process.execPath, "--import=tsx", "--eval", build], { cwd });
  });
}

// The demo where no cluster can be had.
import { spawnSync } from "node:child_process";
import { chmod, copyFile, mkdir, mkdtemp, readdir, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { run as succeed } from "../harness/commands.js";
import { ROOT } from "../harness/paths.js";
import { run } from "../support/cli.js";
import { copyWorkingTree } from "../support/working-tree.js";

const NOBODY = 65_534;
const isRoot = process.getuid() === 0;
const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};

/** A home with an unbuilt checkout and with Node. Root's own may both lie where no other user can go. */
async function furnishHome(): Promise<string> {
  // No other user may enter the run's own folder.
  const home = await mkdtemp(join(tmpdir(), "cronward-home-"));
  onTestFinished(() => rm(home, { recursive: true, force: true }), 60_000);
  await copyWorkingTree(join(home, "cronward"));
  for (const folder of ["bin", "tmp"]) await mkdir(join(home, folder));
  if (isRoot) await succeed(["chown", "-R", `${NOBODY}:${NOBODY}`, home]);

  const canRunNode = spawnSync(process.execPath, ["--version"], { ...user, cwd: home }).status === 0;
  await (canRunNode ? symlink : copyFile)(process.execPath, join(home, "bin/node"));
  if (!canRunNode) await chmod(join(home, "bin/node"), 0o755);

  const [modules, copy] = [join(ROOT, "node_modules"), join(home, "cronward/node_modules")];
  if (!isRoot) await symlink(modules, copy);
  // Hard links save time, but cannot cross file systems.
  else await succeed(["sh", "-c", `cp -RlH "$0" "$1" || { rm -rf "$1"; cp -RH "$0" "$1"; }`, modules, copy]);
  return home;
}

test("a user who is not root, and has only Node, is told why and shown local mode", { timeout: 240_000 }, async () => {
  const home = await furnishHome();
  const { code, stdout, stderr } = await run(["/bin/sh", "-c", manifest.scripts.demo], {
    ...user,
    cwd: join(home, "cronward"),
    env: { HOME: home, PATH: join(home, "bin"), TMPDIR: join(home, "tmp") },
  });
  expect(code, stderr).toBe(0);

  expect(stdout.split("\n")[0]).toMatch(
    /^No cluster .* local mode: docker is not on the PATH, and (you are not root|this is not Linux)\.$/,
  );
  const [ran, paused, resumed] = stdout.split("$ cronward local list").slice(1);
  expect(ran).toMatch(/^backup .* Active +Failed \(ExitCode\)/m);
  for (const name of ["cleanup", "sync_north", "sync_south"]) {
    expect(ran).toMatch(new RegExp(`^${name} .* Active +Succeeded`, "m"));
    expect(paused).toMatch(new RegExp(`^${name} .* Disabled +Succeeded`, "m"));
    expect(resumed).toMatch(new RegExp(`^${name} .* Active +Succeeded`, "m"));
  }
  expect(ran).toMatch(
    /Mail to team@example.com: \[cronward\] cleanup: Succeeded\n( {2}\|.*\n)*.*removed 42 expired carts/,
  );
  expect(ran).toMatch(
    /Mail to oncall@example.com: \[cronward\] backup: Failed \(ExitCode\) - exit code 3.*\n( {2}\|.*\n)*.*volume is full/,
  );
  expect(resumed).toMatch(/Ordered 20 kettles[^]*call.supplier.*Skipped \(Upstream\)/);
  expect((await readdir(join(home, "tmp"))).filter((name) => name.startsWith("cronward"))).toEqual([]);
});

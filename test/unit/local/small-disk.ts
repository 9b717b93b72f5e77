import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { newFolder } from "../../support/folders.js";

const UNSHARE = ["--map-root-user", "--mount"];

export const canMount = () => spawnSync("unshare", [...UNSHARE, "mount", "-t", "tmpfs", "x", tmpdir()]).status === 0;

/** A real file system of 4 MB. It is mounted only for a shell of ours, and reached through that shell's /proc entry. */
export async function smallDisk() {
  const mountPoint = newFolder();
  const shell = spawn("unshare", [...UNSHARE, "sh", "-e"], { stdio: ["pipe", "pipe", "inherit"] });
  const mount = async (options: string) => {
    shell.stdin.write(`mount -t tmpfs -o ${options} tmpfs '${mountPoint}'; echo\n`);
    await once(shell.stdout, "data");
  };
  onTestFinished(async () => {
    shell.stdin.end();
    await once(shell, "exit");
  });
  await mount("size=4m");

  const path = `/proc/${shell.pid}/root${mountPoint}`;
  const ballast = join(path, "ballast");
  return {
    path,
    fill(freeBytes = 0) {
      const { bavail, bsize } = statfsSync(path);
      try {
        writeFileSync(ballast, Buffer.alloc(bavail * bsize - freeBytes));
      } catch (error) {
        // Someone else took the last of the room first.
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(ballast),
    makeReadOnly: () => mount("remount,ro"),
  };
}

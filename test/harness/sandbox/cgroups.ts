// The node's cgroups are children of the caller's own, so that its pods stay within the caller's limits.
import { existsSync, readFileSync } from "node:fs";
import { mkdir, readdir, readFile, rmdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CLUSTER_NAME } from "../paths.js";

const CONTROLLERS = ["cpu", "cpuacct", "cpuset", "memory", "devices", "freezer", "blkio", "pids"];

export interface Cgroup {
  /** A cgroup v1 hierarchy, named by its controllers: `memory`, or `cpu,cpuacct`. */
  hierarchy: string;
  path: string;
}

/** Where the node's cgroups belong. There are none on a machine with cgroup v2 alone. */
export function plannedCgroups(): Cgroup[] {
  return readFileSync("/proc/self/cgroup", "utf8")
    .split("\n")
    .map((line) => line.split(":"))
    .filter(([, hierarchy = ""]) => hierarchy.split(",").some((controller) => CONTROLLERS.includes(controller)))
    .map(([, hierarchy = "", own = ""]) => {
      const mount = join("/sys/fs/cgroup", hierarchy);
      // In a container the mount may show our own cgroup as its root.
      return { hierarchy, path: join(existsSync(join(mount, own)) ? join(mount, own) : mount, CLUSTER_NAME) };
    });
}

export async function createCgroup({ hierarchy, path }: Cgroup): Promise<void> {
  await mkdir(path, { recursive: true });
  if (hierarchy !== "cpuset") return;
  // A new cpuset is empty, and admits no process.
  for (const file of ["cpuset.cpus", "cpuset.mems"]) {
    await writeFile(join(path, file), await readFile(join(dirname(path), file)));
  }
}

/** Removes a cgroup and those below it. The kernel refuses while a process is left, and then this gives false. */
export async function removeCgroup(path: string): Promise<boolean> {
  try {
    for (const entry of await readdir(path, { withFileTypes: true })) {
      if (entry.isDirectory()) await removeCgroup(join(path, entry.name));
    }
    await rmdir(path);
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return true;
    if (code === "EBUSY") return false;
    throw error;
  }
}

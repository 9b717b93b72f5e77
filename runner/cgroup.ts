import { join } from "node:path";
import { numberField, readKernelFile } from "./kernel-files.js";

export interface CgroupMemory {
  /** How many processes the kernel has killed for memory. */
  oomKills?: number;
  /** The most that was charged against the limit, run-job and the page cache included. */
  peakBytes?: number;
}

/** Version 1 comes first: on a machine with both, it is the one that has the memory controller. */
const VERSIONS = [
  {
    membership: /^\d+:memory:(.*)$/m,
    mount: "sys/fs/cgroup/memory",
    events: "memory.oom_control",
    peak: "memory.max_usage_in_bytes",
  },
  { membership: /^0::(.*)$/m, mount: "sys/fs/cgroup", events: "memory.events", peak: "memory.peak" },
];

/** The memory counters of this process's cgroup. A container's start at zero. */
export function readCgroupMemory(root = "/"): CgroupMemory {
  const memberships = readKernelFile(join(root, "proc/self/cgroup"));
  for (const { membership, mount, events, peak } of VERSIONS) {
    const path = membership.exec(memberships)?.[1];
    if (path === undefined) continue;
    // Without a cgroup namespace, the path is the host's while the mount shows only the container's own cgroup.
    for (const directory of [join(root, mount, path), join(root, mount)]) {
      const counters = readKernelFile(join(directory, events));
      if (!counters) continue;
      return {
        oomKills: numberField(counters, "oom_kill"),
        peakBytes: Number(readKernelFile(join(directory, peak))) || undefined,
      };
    }
  }
  return {};
}

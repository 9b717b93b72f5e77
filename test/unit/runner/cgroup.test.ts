import { expect, it } from "vitest";
import { readCgroupMemory } from "../../../runner/cgroup.js";
import { folderWith } from "../../support/cli.js";

it.each<[string, Record<string, string>, object]>([
  [
    "version 2",
    {
      "proc/self/cgroup": "0::/\n",
      "sys/fs/cgroup/memory.events": "max 9\noom 5\noom_kill 2\noom_group_kill 0\n",
      "sys/fs/cgroup/memory.peak": "4096\n",
    },
    { oomKills: 2, peakBytes: 4096 },
  ],
  [
    "version 2 in a privileged container, on a kernel without memory.peak",
    {
      "proc/self/cgroup": "0::/kubepods/job\n",
      "sys/fs/cgroup/memory.events": "oom_kill 7\n",
      "sys/fs/cgroup/kubepods/job/memory.events": "oom_kill 0\n",
    },
    { oomKills: 0 },
  ],
  [
    "version 1 without a cgroup namespace",
    {
      "proc/self/cgroup": "5:cpu,cpuacct:/kubepods/job\n4:memory:/kubepods/job\n0::/\n",
      "sys/fs/cgroup/memory/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n",
      "sys/fs/cgroup/memory/memory.max_usage_in_bytes": "8192\n",
    },
    { oomKills: 1, peakBytes: 8192 },
  ],
  ["a system without cgroups", {}, {}],
])("reads the memory counters of %s", async (_name, files, counters) => {
  expect(readCgroupMemory(await folderWith(files))).toEqual(counters);
});

import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const MINUTE = 60_000;
const onCluster = { testTimeout: 6 * MINUTE, hookTimeout: 6 * MINUTE };

export default defineConfig({
  test: {
    globalSetup: ["test/support/build-programs.ts"],
    projects: [
      {
        // The examples import the API by the package's name.
        resolve: { alias: { cronward: fileURLToPath(new URL("runner/api/index.ts", import.meta.url)) } },
        test: {
          name: "unit",
          include: ["test/{unit,simulation}/**/*.test.ts"],
          testTimeout: MINUTE,
          maxWorkers: "100%",
        },
      },
      {
        // These mostly wait for cron ticks, so they all wait side by side, however few cores there are.
        test: {
          ...onCluster,
          name: "cluster",
          include: ["test/cluster/*.test.ts"],
          maxWorkers: 32,
          maxConcurrency: 64,
          sequence: { groupOrder: 1 },
        },
      },
      {
        // These stop the operator or the control plane, which would fail any test beside them, or need a calm machine.
        test: {
          ...onCluster,
          name: "disruptive",
          include: ["test/cluster/disruptive/*.test.ts", "test/faults/quick.test.ts"],
          fileParallelism: false,
          sequence: { groupOrder: 2 },
        },
      },
      {
        test: {
          ...onCluster,
          name: "faults",
          include: ["test/faults/*.test.ts"],
          fileParallelism: false,
          sequence: { groupOrder: 3 },
        },
      },
    ],
  },
});

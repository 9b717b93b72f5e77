import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { bundleSimulation } from "./test/support/bundle-simulation.js";
import { LongestFirst } from "./test/support/longest-first.js";
import { PATIENCE_MS } from "./test/support/patience.js";

const MINUTE = 60_000;
/** These replace no module and no global, so one worker can run many and load the source once. */
const SHARING_WORKERS = "test/unit/{core,decision,local}/**/*.test.ts";
/** Eight files keep two cores busy. More finish no sooner, and starve the CLI past its own time limits. */
const FILES_SIDE_BY_SIDE = 8;

// With V8's small young generation, the rules' short-lived objects cost a quarter more CPU time.
const offline = {
  testTimeout: MINUTE,
  maxWorkers: "100%",
  execArgv: ["--min-semi-space-size=64", "--max-semi-space-size=64"],
};
const onCluster = {
  testTimeout: 6 * MINUTE,
  hookTimeout: 6 * MINUTE,
  expect: { poll: { timeout: PATIENCE_MS, interval: 1000 } },
  // So that a failed assertion on a program's result shows its stderr.
  chaiConfig: { truncateThreshold: 2000 },
};

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.ts"],
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        plugins: [bundleSimulation],
        test: { ...offline, name: "simulation", include: ["test/simulation/**/*.test.ts"], isolate: false },
      },
      {
        // The examples import the API by the package's name.
        resolve: { alias: { cronward: fileURLToPath(new URL("runner/api/index.ts", import.meta.url)) } },
        test: { ...offline, name: "unit", include: ["test/unit/**/*.test.ts"], exclude: [SHARING_WORKERS] },
      },
      { test: { ...offline, name: "unit-shared", include: [SHARING_WORKERS], isolate: false } },
      {
        test: {
          ...onCluster,
          name: "cluster",
          include: ["test/cluster/*.test.ts"],
          maxWorkers: FILES_SIDE_BY_SIDE,
          maxConcurrency: 64,
          sequence: { groupOrder: 1 },
        },
      },
      {
        // These stop the operator or the control plane, which would fail any test beside them, or need a calm machine.
        test: {
          ...onCluster,
          name: "disruptive",
          env: { POLL_MS: "200" },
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

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";

const SCHEDULER = `import { log } from "../../../runner/log.js";
for (let line = 0; line < 2000; line++) log("info", "x".repeat(1000));
setImmediate(() => process.exit(7));`;

test.runIf(process.platform === "linux").each(["a paused pipe", "a full disk"])(
  "outside run-job, logging to %s neither blocks nor kills",
  async (target) => {
    const stdin = { contents: SCHEDULER, resolveDir: import.meta.dirname };
    const [{ text }] = buildSync({ stdin, bundle: true, platform: "node", write: false }).outputFiles;
    const full = openSync("/dev/full", "w");
    const child = spawn(process.execPath, ["-e", text], {
      stdio: ["ignore", "ignore", target === "a full disk" ? full : "pipe"],
    });
    closeSync(full);
    expect(await once(child, "exit")).toEqual([7, null]);
  },
);

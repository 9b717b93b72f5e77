import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { commandsFor } from "../../../notify/commands.js";
import { failedRun, reportOf } from "./report.js";

const local = { jobsFile: "/srv/it's a $shop/jobs.ts", stateDir: "/srv/var" };
const PLACE = ["--jobs", local.jobsFile, "--state-dir", local.stateDir];

/** The arguments that a shell gives each command, less those that all have. */
function suggested(notification, log?: string, prospects = {}) {
  const { cronward, kubectl } = commandsFor({
    ...reportOf(notification, log),
    job: { name: "cleanup" },
    local,
    prospects: { now: 0, owner: "cleanup", mayStop: false, mayRerun: true, ...prospects },
  });
  expect(kubectl).toEqual([]);
  return cronward.map(({ line }) => {
    const script = `cronward() { printf '%s\\n' "$@"; }; ${line}`;
    const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).trimEnd().split("\n");
    expect([words[0], ...words.slice(-4)]).toEqual(["local", ...PLACE]);
    return words.slice(1, -4).join(" ");
  });
}

test("a local failure's commands name the jobs file and the state, in words that a shell keeps", () => {
  expect(suggested({}, "log")).toEqual([
    "describe cleanup",
    "logs cleanup --run cleanup-29538900",
    "rerun cleanup --at 2026-03-01T03:00:00Z",
    "silence cleanup --for 8h",
  ]);
});

test("a local run with its own payload and no log is neither read nor run again", () => {
  const run = { ...failedRun, trigger: "Manual", hasOwnPayload: true };
  expect(suggested({ run })).toEqual(["describe cleanup", "silence cleanup --for 8h"]);
});

test("a local overrun is stopped under the name of the job whose run it is", () => {
  const run = { scheduledTime: failedRun.scheduledTime, trigger: "Schedule", jobName: "other-job-29538900" };
  expect(suggested({ run, notice: "Overrun" }, undefined, { owner: "other-job", mayStop: true })).toContain(
    "stop other-job --run other-job-29538900",
  );
});

import { statSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { formatTime, MINUTE } from "../../../core/time.js";
import { livingProcess } from "../../../runner/process-tree.js";
import { CLI, run, writeFiles } from "../../support/cli.js";
import { startReceiver } from "../../support/receiver.js";
import { HOLD, PATIENCE, Project } from "./project.js";

const ONCALL = { emailOnFailure: ["oncall@example.com"] };
const USER = `ann as ${userInfo().username}`;

function projectOf(specs: Record<string, object>) {
  const project = Project.ofManifests(specs);
  project.environment.SUDO_USER = "ann";
  project.write("hold", "");
  return project;
}

async function startPagerDuty(project: Project) {
  const actions: string[] = [];
  const answer = (_path, { body }) => {
    actions.push(JSON.parse(body).event_action);
    return 202;
  };
  const { url, close } = await startReceiver({ answer });
  onTestFinished(close);
  await writeFiles(project.path, { "secrets/pager/url": url, "secrets/pager/routingKey": "0".repeat(32) });
  Object.assign(project.environment, {
    CRONWARD_CHANNELS: '{"pager": {"type": "pagerduty"}}',
    CHANNEL_SECRETS_DIR: "secrets",
  });
  return actions;
}

it("stops a waiting run, and a hung one whose scheduler was killed", async () => {
  // `timeout` leads out of the job's process group.
  const script = `trap 'echo cleaning up; exit 0' TERM; timeout 60 sleep 60 & echo $! >> notes; wait`;
  const project = projectOf({
    hung: { ...ONCALL, script, retries: 3, lockName: "db" },
    next: { ...ONCALL, script: "echo next >> notes", lockName: "db", catchUp: "Latest" },
  });
  const runId = `hung-${project.minute / MINUTE}`;
  const ticker = project.start("ticker");
  await expect.poll(() => project.notes, PATIENCE).toHaveLength(1);
  ticker.process.kill("SIGKILL");

  const { stdout: listed } = await project.local("list");
  expect(listed).toMatch(/^hung .* Running \d+s /m);
  expect(listed).toMatch(new RegExp(`^next .* Waiting .* It is held by ${runId}\\.$`, "m"));
  expect(await project.local("stop", "next")).toMatchObject({ code: 0 });
  expect(await project.local("stop", "hung")).toEqual({
    code: 0,
    stdout: `Stopped ${runId}.\n`,
    stderr: expect.stringContaining(`Waiting for ${runId} to end`),
  });
  expect([project.notes.length, livingProcess(Number(project.notes[0]))]).toEqual([1, undefined]);
  expect((await project.local("logs", "hung")).stdout).toContain("cleaning up");
  expect(JSON.parse((await project.local("history", "-o", "json")).stdout)).toMatchObject([
    { name: "hung", verdict: "Failed", reason: "Stopped", by: USER },
    { name: "next", message: `It was stopped by ${USER} before it started.` },
  ]);
  expect(project.read("var/state.json")).not.toContain("outbox");
  expect(await project.local("stop", "hung")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nothing to stop"),
  });
});

it("leaves a run Succeeded that had done its work, and makes no further attempt of one that had not", async () => {
  const project = projectOf({
    // What it leaves behind keeps the run open after the command has ended.
    done: {
      script: `(trap 'echo $PPID >> notes' TERM; touch ready; ${HOLD}) & until [ -e ready ]; do sleep 0.01; done`,
    },
    flaky: { script: "exit 3", retries: 100 },
  });
  const scheduler = project.start("run");
  await expect.poll(() => project.notes, PATIENCE).toHaveLength(1);
  // Frozen, run-job does not lose patience with the leftover while the commands start.
  const runJob = Number(project.notes[0]);
  process.kill(runJob, "SIGSTOP");
  const stops = ["done", "flaky"].map((name) => project.start("stop", name));
  await expect.poll(stops[0].said, PATIENCE).toContain("Waiting for");
  await stops[1].finished;
  process.kill(runJob, "SIGCONT");
  project.remove("hold");
  expect((await stops[0].finished).stdout).toContain("ended before it was stopped: Succeeded.");
  expect((await scheduler.finished).stderr).toMatch(/flaky, run of .*: Failed \(Stopped\)/);
});

it("silences a failure, tells of it at the end, and is mended by the mail's command, in another folder", async () => {
  const alerts = { runbook: "https://wiki.example.com/sync", channels: ["pager"] };
  const script = `echo "$CRONWARD_SCHEDULED_TIME" >> notes; [ ! -e hold ]`;
  const project = projectOf({ sync: { ...ONCALL, script, alerts, timeZone: "Atlantic/Reykjavik" } });
  const { mails } = await project.startMailServer();
  const actions = await startPagerDuty(project);
  expect(await project.local("silence", "sync", "--for", "2h", "--reason", "known")).toMatchObject({ code: 0 });
  await project.local("run");
  expect([mails, actions]).toEqual([[], []]);
  const { stdout: described } = await project.local("describe", "sync");
  expect(described).toMatch(new RegExp(`^Silenced: .* until .*\\+00:00: known \\(by ${USER}\\)$`, "m"));
  expect(described).toContain("1 failure in a row");

  await project.local("silence", "sync", "--clear");
  await project.local("run");
  expect(mails).toMatchObject([{ subject: expect.stringMatching(/sync: Still ?failing/i) }]);
  const [{ text }] = mails;
  for (const fact of [alerts.runbook, formatTime(project.minute).replace("Z", "+00:00")]) expect(text).toContain(fact);

  project.remove("hold");
  const [line] = /cronward local rerun .*/.exec(text);
  const shell = `cronward() { "${process.execPath}" "${CLI}" "$@"; }; ${line}`;
  expect(await run(["sh", "-c", shell], { cwd: "/" })).toMatchObject({ code: 0 });
  await project.local("run");
  expect(actions).toEqual(["trigger", "resolve"]);
  expect(project.notes).toEqual([formatTime(project.minute), formatTime(project.minute)]);
  expect((await project.local("list", "--failing")).stderr).toBe("No job is failing, of 1.\n");
});

it("writes nothing during a pause that ends, alerts of the lack of a success, and ends it", async () => {
  const project = projectOf({ sync: { ...ONCALL, script: "echo ran >> notes", alerts: { noSuccessForSeconds: 60 } } });
  const { mails } = await project.startMailServer();
  const { state } = project;
  Object.assign(state.jobs.sync, { firstSeenAt: project.minute - 2 * MINUTE, noSuccessAt: project.minute - MINUTE });
  project.write("var/state.json", JSON.stringify(state));
  await project.local("toggle", "disable", "--for", "1h", "--reason", "migration");
  await project.local("run");
  expect(mails).toMatchObject([{ text: expect.stringContaining(`migration (by ${USER})`) }]);

  const written = () => statSync(join(project.path, "var/state.json")).mtimeMs;
  const before = written();
  await project.local("run");
  expect([written(), project.notes]).toEqual([before, []]);

  // As an editor on Windows saves it.
  project.write("var/.scheduling.disabled-until", `\uFEFF${formatTime(project.minute)}\r\nann\r\n`);
  await project.local("run");
  expect(project.notes).toEqual(["ran"]);
});

it.each([
  ["silence sync --until 2020-01-01", "is in the past"],
  ["toggle disable --for 30", "Give a unit"],
])("refuses local %s", async (line, message) => {
  const { code, stderr } = await projectOf({ sync: { command: ["true"] } }).local(...line.split(" "));
  expect([code > 0, stderr]).toEqual([true, expect.stringContaining(message)]);
});

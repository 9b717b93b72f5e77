// A YAML jobs file, and the commands that look at and act on one job.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { formatTime, MINUTE } from "../../../core/time.js";
import { expand, unexpanded } from "../../../core/expansion.js";
import { localJobOfManifest } from "../../../local/rules/job.js";
import { startReceiver } from "../../support/receiver.js";
import { HOLD, PATIENCE, Project } from "./project.js";

describe("a YAML jobs file", () => {
  it("runs commands, scripts and calls, and answers for them afterwards", async () => {
    const receiver = await startReceiver();
    onTestFinished(receiver.close);
    const project = Project.ofManifests({
      command: {
        command: ["printf", "%s\\n"],
        args: ["$(WHO) $$(WHO) $(HOME)", "$(CRONWARD_SCHEDULED_TIME) $(CRONWARD_PAYLOAD)"],
        env: [{ name: "WHO", value: "for $(CRONWARD_TENANT)" }],
        tenant: "north",
        payload: { price: "$$1" },
      },
      script: { script: "#!/bin/cat\n$$ and $(X)\n" },
      call: { job: "http", payload: { url: `${receiver.url}/503` }, alerts: { channels: ["ops"] } },
      hasty: { script: "sleep 60 &" },
      slow: { script: 'trap "exit 0" TERM; sleep 60 & wait', timeoutSeconds: 1 },
    });
    mkdirSync(join(project.path, "ops"));
    writeFileSync(join(project.path, "ops/url"), `${receiver.url}/slack`);
    project.environment = { CRONWARD_CHANNELS: '{"ops": {"type": "slack"}}', CHANNEL_SECRETS_DIR: project.path };

    const { code, stdout } = await project.local("run");
    const printed = `for north $(WHO) $(HOME)\n${formatTime(project.minute)} {"price":"$$1"}\n`;
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining(printed) });
    expect(receiver.posts).toMatchObject([{ path: "/503" }, { path: "/slack", body: expect.stringContaining("503") }]);

    project.remove("jobs.yaml");
    const history = (await project.local("history")).stdout;
    expect(history).toMatch(/^call .* Failed +ExitCode .* answered 503/m);
    expect(history).toMatch(/^hasty .* Succeeded .* What it left running was ended/m);
    expect(history).toMatch(/^slow .* Failed +Timeout /m);
    expect((await project.local("logs", "script")).stdout).toContain("#!/bin/cat\n$$ and $(X)\n");
    const earlier = await project.local("logs", "command", "--run", `command-${project.minute / MINUTE}`);
    expect(earlier.stdout).toContain(printed);
    expect((await project.local("logs", "command", "--run", "command-../script")).stderr).toContain("has no log of");
  });

  it.each([
    [{ image: "tools:1" }, "local mode runs no containers"],
    [{ job: "report", bundle: "shop" }, 'To run "report", give --jobs the file with its code'],
    [{ job: "http", payload: {} }, "payload.url"],
  ])("refuses %j", (spec, message) => {
    const manifest = { metadata: { name: "sync" }, spec: { schedule: "@daily", ...spec } };
    expect(() => localJobOfManifest(manifest)).toThrow(message);
  });

  it("gives a command pipes that it can open again, and lets a daemon write to them afterwards", async () => {
    const asNobody = process.getuid() === 0 ? "setpriv --reuid=65534 " : "";
    const daemon = `touch started; ${HOLD}; echo late; echo alive >> notes`;
    const script = `set -e; echo out > /dev/stdout; ${asNobody}sh -c 'echo err > /dev/stderr'
      setsid sh -c '${daemon}' & until [ -e started ]; do sleep 0.05; done`;
    const project = Project.ofManifests({ sync: { script } });
    project.write("hold", "");
    expect(await project.local("run")).toMatchObject({
      stdout: "out\n",
      stderr: expect.stringMatching(/^err$[^]*Succeeded/m),
    });
    project.remove("hold");
    await expect.poll(() => project.notes, PATIENCE).toEqual(["alive"]);
  });

  it("is read again by a local run before that starts what has waited for its run", async () => {
    const spec = { catchUp: "Latest", lockName: "shared" };
    const first = { ...spec, script: `echo first >> notes; ${HOLD}` };
    const project = Project.ofManifests({ first, second: { ...spec, script: "echo old >> notes" } });
    project.write("hold", "");
    const scheduler = project.start("run");
    await expect.poll(() => project.notes, PATIENCE).toEqual(["first"]);
    project.writeManifests({ first, second: { ...spec, script: "echo new >> notes" } });
    project.remove("hold");
    expect([(await scheduler.finished).code, project.notes]).toEqual([0, ["first", "new"]]);
  });

  it("keeps the mail server's password from a command", async () => {
    const project = Project.ofManifests({ sync: { command: ["env"] } });
    project.environment = { SMTP_URL: "smtp://user:hunter2@127.0.0.1:1", REGION: "north" };
    const { stdout } = await project.local("run");
    expect([stdout.includes("REGION=north"), stdout.includes("hunter2")]).toEqual([true, false]);
  });

  it("refuses two jobs of one name, and heeds the toggle's annotation", async () => {
    const project = Project.ofManifests({ sync: { command: ["true"] } });
    const one = project.read("jobs.yaml");
    project.write("jobs.yaml", `${one}---\n${one}`);
    expect((await project.local("run")).stderr).toMatch(/jobs.yaml:\d+: metadata.name: an earlier job has this name/);
    project.write("jobs.yaml", one.replace("metadata:", "$&\n  annotations: { scheduling-disabled: audit }"));
    expect((await project.local("run")).stderr).toContain("Skipped (SchedulingDisabled)");
  });

  // The cases of Kubernetes' own rule.
  it.each([
    ["$(A)$(A)-$(B)", "11-$(B)"],
    ["$$(A) $$$(A) $$$$", "$(A) $1 $$"],
    ["$A $ $() $(A", "$A $ $() $(A"],
    ["$(B$$) $( $$", "$(B$$) $( $"],
    ["$(REF)", "$(A)"],
  ])("expands %s as the kubelet does", (text, expanded) => {
    expect(expand(text, new Map(Object.entries({ A: "1", REF: "$(A)" })))).toBe(expanded);
    expect(expand(unexpanded(text), new Map([["A", "1"]]))).toBe(text);
  });
});

describe("cronward local trigger", () => {
  const SAYS = { schedule: "manual", script: 'echo "$WHERE $CRONWARD_PAYLOAD"; exit 3' };

  it("runs the job itself when there is no ticker, also while it is disabled", async () => {
    const project = Project.ofManifests({ says: SAYS, other: { script: "echo other >> notes" } });
    project.environment = { WHERE: "terminal" };
    await project.local("toggle", "disable");
    const result = await project.local("trigger", "says", "--payload", "[7]");
    expect(result).toMatchObject({ code: 3, stdout: expect.stringContaining("terminal [7]\n") });
    expect(await project.history("says")).toMatchObject([{ trigger: "Manual", verdict: "Failed", exitCode: 3 }]);
    expect(project.notes).toEqual([]);
  });

  it("leaves it to a ticker, where it waits for the lock", async () => {
    const holder = { script: `echo holding | tee -a notes; ${HOLD}; echo released`, lockName: "says" };
    const project = Project.ofManifests({ says: SAYS, holder });
    project.write("hold", "");
    project.environment = { WHERE: "ticker" };
    const ticker = project.start("ticker");
    await expect.poll(() => project.notes, PATIENCE).toEqual(["holding"]);
    project.environment = { WHERE: "terminal" };
    const [trigger, follower] = [project.start("trigger", "says", "--wait"), project.start("logs", "holder", "-f")];
    await expect.poll(trigger.said, PATIENCE).toContain("It waits for its lock");
    project.remove("hold");
    expect(await trigger.finished).toMatchObject({ code: 3, stdout: expect.stringContaining("ticker \n") });
    expect((await follower.finished).stdout).toContain("holding\nreleased\n");
    ticker.process.kill();
    await ticker.finished;
  });
});

it("disables one job, and says which names there are", async () => {
  const project = Project.ofManifests({
    a: { script: "echo a >> notes", catchUp: "Latest" },
    b: { script: "echo b >> notes" },
  });
  expect((await project.local("toggle", "disable", "../c")).stderr).toContain('no job named "../c". It has a, b.');
  await project.local("toggle", "disable", "a", "--reason", "audit \u001b[2J");
  await project.local("run");
  expect(await project.local("list")).toMatchObject({
    stdout: expect.stringMatching(/^a .* Disabled, Waiting .* disabled for a: audit \(by .+\)\nb .* Active /m),
  });
  await project.local("toggle", "enable", "a");
  await project.local("run");
  expect(project.notes).toEqual(["b", "a"]);
});

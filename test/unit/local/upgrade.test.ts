import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { formatTime } from "../../../core/time.js";
import { parseState } from "../../../local/rules/state.js";
import { buildOldRelease, hasOldRelease, OLD_RELEASE } from "../../harness/old-release.js";
import { CLI } from "../../support/cli.js";
import { startSmtpServer } from "../../support/smtp.js";
import { Project } from "./project.js";

const PATIENCE = { timeout: 60_000 };
const MAILED = `.email("team@example.com")`;
const LOCKED = `${MAILED}.lockName("ledger").catchUp("Latest")`;

const whileThereIs = (file: string) => `const { existsSync } = await import("node:fs");
  while (existsSync("${file}")) await new Promise((resolve) => setTimeout(resolve, 50));`;

// That release has no outbox. The mail that it owes is that of a run whose scheduler died before it could give a verdict.
test.skipIf(!hasOldRelease())(
  `a state directory of ${OLD_RELEASE} loses and repeats no run and no mail`,
  { timeout: 180_000 },
  async () => {
    const oldCli = join(await buildOldRelease(), "dist/cli.cjs");
    const project = new Project({
      holder: { configure: LOCKED, execute: `${whileThereIs("hold")} note("holder ends");` },
      waiter: { configure: LOCKED },
      failed: { configure: MAILED, execute: `throw new Error("closed");` },
      lost: { configure: MAILED, execute: whileThereIs("hold") },
    });
    const smtp = await startSmtpServer();
    onTestFinished(() => smtp.close());
    const subjects = () => smtp.mails.map(({ subject }) => subject.replace("[cronward] ", ""));
    project.environment = { SMTP_URL: `smtp://${smtp.host}:${smtp.port}` };
    project.write("hold", "");

    project.cli = oldCli;
    const surviving = project.start("ticker", "--max-jobs", "1");
    await expect.poll(() => project.notes, PATIENCE).toEqual(["holder"]);
    const killed = project.start("ticker", "--workers", "1");
    await expect
      .poll(() => [project.notes, subjects()], PATIENCE)
      .toEqual([["holder", "failed", "lost"], ["failed: Failed (ExitCode)"]]);
    killed.process.kill("SIGKILL");
    await killed.finished;
    const old = project.state;
    expect(old.jobs).toMatchObject({
      holder: { running: [{}] },
      waiter: { waiting: [project.minute] },
      lost: { running: [{}] },
    });

    project.cli = CLI;
    expect(parseState(project.read("var/state.json"), "state.json")).toEqual(old);
    expect(await project.local("run")).toMatchObject({ code: 0 });
    expect(project.state.jobs).toMatchObject({
      holder: { running: old.jobs.holder.running },
      waiter: { waiting: [project.minute] },
    });

    expect((await project.local("stop", "holder")).stderr).toContain("a scheduler of an earlier release");

    // The old scheduler now has to read what the new one wrote.
    rmSync(join(project.path, "hold"));
    expect(await surviving.finished).toMatchObject({ code: 0 });
    expect(await project.local("run")).toMatchObject({ code: 0 });

    expect(project.notes).toEqual(["holder", "failed", "lost", "holder ends", "waiter"]);
    expect(subjects()).toEqual([
      "failed: Failed (ExitCode)",
      expect.stringMatching(/^lost: Unknown \(JobGone\) - /),
      "holder: Succeeded",
      "waiter: Succeeded",
    ]);
    const settled = (runs: object[]) => ({ waiting: [], running: [], runs });
    expect(JSON.parse((await project.local("list", "-o", "json")).stdout)).toMatchObject([
      settled([{ verdict: "Succeeded" }]),
      settled([{ verdict: "Succeeded" }]),
      settled(old.jobs.failed.runs),
      settled([{ verdict: "Unknown" }]),
    ]);

    // That release knows neither of these words, and would take them for damage.
    project.write("hold", "");
    const rerun = project.start("rerun", "holder", "--at", formatTime(project.minute));
    await expect.poll(() => project.notes.at(-1), PATIENCE).toBe("holder");
    await Promise.all([project.local("stop", "holder"), rerun.finished]);
    project.cli = oldCli;
    expect(await project.local("run")).toMatchObject({ code: 0 });
    project.cli = CLI;
    expect(await project.history("holder")).toMatchObject([{ trigger: "Rerun", reason: "Stopped" }, {}]);
  },
);

// Chains, pools, replacing and declining, with real processes.
import { expect, test } from "vitest";
import { formatTime, MINUTE } from "../../../core/time.js";
import { HOLD, PATIENCE, Project } from "./project.js";

const sh = (line: string) => ({ command: ["sh", "-c", line] });

test("one `local run` takes a chain through a pool, and a rerun of its head resumes it", async () => {
  const tenant = (name: string, work: string) => ({
    after: ["extract"],
    pool: { name: "tenants", size: 1 },
    ...sh(`echo ${name} >> notes; ${work}; echo ${name} ends >> notes`),
  });
  const project = Project.ofManifests({
    extract: sh("true"),
    over: { notAfter: "2020-01-01", ...sh("echo over >> notes") },
    acme: tenant("acme", HOLD),
    zenith: tenant("zenith", "[ -e fixed ] || exit 7"),
    report: {
      after: ["acme", "zenith"],
      skipExitCodes: [3],
      retries: 2,
      ...sh("echo $CRONWARD_SCHEDULED_TIME; exit 3"),
    },
  });
  project.write("hold", "");
  const run = project.start("run");
  await expect.poll(() => project.notes, PATIENCE).toEqual(["acme"]);
  const { active, pool, chain } = JSON.parse((await project.local("describe", "zenith", "-o", "json")).stdout);
  expect(active).toMatchObject([{ waiting: { reason: "Pool" }, position: 1 }]);
  expect([pool.holders, chain.steps.at(-1).open.waiting.reason]).toEqual([
    [`acme-${project.minute / MINUTE}`],
    "Upstream",
  ]);
  project.remove("hold");
  expect((await project.local("list")).stdout).toMatch(/^over .* Ended /m);
  await run.finished;
  expect(project.notes).toEqual(["acme", "acme ends", "zenith"]);

  project.write("fixed", "");
  const rerun = await project.local("rerun", "extract");
  expect([rerun.code, rerun.stdout.match(/^\d.*/gm)]).toEqual([0, [formatTime(project.minute)]]);
  expect(rerun.stderr).toMatch(/Resuming the chain of extract at zenith.*report: Skipped \(Declined\)/s);
  expect(project.notes.slice(3)).toEqual(["zenith", "zenith ends"]);
});

test("an occurrence replaces the run of a scheduler that was killed", async () => {
  const project = Project.ofManifests({
    sync: { whenLocked: "Replace", ...sh(`[ -e notes ] && exit; echo older >> notes; ${HOLD}`) },
  });
  project.write("hold", "");
  const { state } = project;
  state.jobs.sync.requests = [{ scheduledTime: project.minute - MINUTE }];
  state.jobs.sync.watermark = project.minute;
  project.write("var/state.json", JSON.stringify(state));
  const killed = project.start("run");
  await expect.poll(() => project.notes, PATIENCE).toEqual(["older"]);
  killed.process.kill("SIGKILL");
  await killed.finished;

  const { jobs } = project.state;
  project.write(
    "var/state.json",
    JSON.stringify({ ...state, jobs: { sync: { ...jobs.sync, watermark: project.minute - 1 } } }),
  );
  await project.local("run");
  expect(project.state.jobs.sync.runs).toMatchObject([
    { verdict: "Succeeded" },
    { verdict: "Failed", newReason: "Replaced" },
  ]);
});

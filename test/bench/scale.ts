// Readiness, the toggle, memory and idle writes, with 1,000 jobs and with 10,000.
import { setTimeout as sleep } from "node:timers/promises";
import { pidOf, residentMemory } from "../harness/cluster.js";
import { operatorWrites } from "../support/api.js";
import { askLeader, leader, leaderPid, logOf, scaleOperator, setToggle } from "../support/operator.js";
import { condition } from "../support/tenant.js";
import { createFleet, makeReadyBare, operatorAtRest, removeFleet, restartOperator, suspendBare } from "./fleet.js";
import { report, timed } from "./report.js";
import { watchBareToggle, watchToggle } from "./watched-toggle.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const SIZES = (process.env.SIZES ?? "1000,10000").split(",").map(Number);

/** The end of the operator's last write of this kind, of which there must have been one for each job. */
function lastWrite(since: number, resource: string, size: number) {
  const writes = operatorWrites(since).filter((write) => write.resource === resource);
  if (writes.length < size) throw new Error(`Only ${writes.length} writes to ${resource}`);
  return Math.max(...writes.map(({ time }) => time));
}

/** From the operator's "Leading" line, so that its first lists count, to the end of its last status write. */
async function timeReadiness(fleet, size: number) {
  const since = Date.now();
  await scaleOperator(1);
  await fleet.when("job-0", condition);
  await operatorAtRest();
  const { time } = (await logOf(await leader())).find(({ msg }) => msg === "Leading");
  return lastWrite(since, "scheduledjobs", size) - Date.parse(time);
}

/** From the annotation to the end of the last suspending patch. */
async function timeToggle(size: number) {
  const since = Date.now();
  await setToggle("benchmark");
  await operatorAtRest();
  const [suspended, writes] = [lastWrite(since, "cronjobs", size), operatorWrites(since)];
  const early = writes.filter(({ resource, time }) => resource !== "cronjobs" && time < suspended);
  return { ms: suspended - since, early: early.length };
}

/** While the operator resumes every job, edits the one that it would come to last. */
async function timeEditDuringResume(fleet, size: number, round: number) {
  const [since, name] = [Date.now(), `job-${String(size - 1)}`];
  await setToggle(null);
  await sleep(300);
  const edited = Date.now();
  await fleet.edit(name, { retries: round + 1 });
  await operatorAtRest();
  const done = operatorWrites(edited).find((write) => write.name === name && write.resource === "scheduledjobs");
  return { edit: done.time - edited, all: lastWrite(since, "scheduledjobs", size) - since };
}

async function memory() {
  await askLeader("/metrics");
  return {
    ours: await residentMemory(await leaderPid()),
    baseline: await residentMemory(await pidOf("controller-manager")),
  };
}

async function writesAtRest() {
  const since = Date.now();
  await sleep(15_000);
  await restartOperator();
  await sleep(15_000);
  return operatorWrites(since).length;
}

async function measure(size: number, rounds: number) {
  const jobs = size.toLocaleString("en");
  const [ready, bareReady, toggle, bareToggle, watched, bareWatched] = [[], [], [], [], [], []];
  for (let round = 0; round < rounds; round++) {
    await scaleOperator(0);
    const fleet = await createFleet(size);
    ready.push(await timeReadiness(fleet, size));
    const { status } = await fleet.get("job-0");
    const atRest = await memory();
    const { ms, early } = await timeToggle(size);
    toggle.push(ms);
    const { edit, all } = await timeEditDuringResume(fleet, size, round);
    if (round === rounds - 1) {
      const worked = await memory();
      report(`Resident memory at ${jobs}`, {
        ours: atRest.ours.now,
        baseline: atRest.baseline.now,
        unit: "MB",
        target: 1.5,
      });
      report(`The same at its highest, after a toggle`, {
        ours: worked.ours.peak,
        baseline: worked.baseline.peak,
        unit: "MB",
        target: 1.5,
      });
      report(`An edit while ${jobs} resume`, { ours: edit, baseline: all, unit: "ms" });
      console.log(`Other writes before the last suspension: ${early}`);
      console.log(`Writes while idle and after a restart: ${await writesAtRest()} (target 0)`);
    }
    watched.push(await watchToggle(fleet, size));
    await scaleOperator(0);
    bareToggle.push(await timed(() => suspendBare(fleet, size, true)));
    bareWatched.push(await watchBareToggle(fleet, size));
    await removeFleet(fleet);
    if (size > SIZES[0]) continue;

    const bare = await createFleet(size);
    bareReady.push(await timed(() => makeReadyBare(bare, status)));
    await removeFleet(bare);
  }
  report(`The toggle suspends ${jobs}`, { ours: toggle, baseline: bareToggle, unit: "ms", target: 1.25 });
  report("The same through a watch, after a restart", {
    ours: watched,
    baseline: bareWatched,
    unit: "ms",
    target: 1.25,
  });
  return { jobs, ready, bareReady };
}

const small = await measure(SIZES[0], ROUNDS);
report(`${small.jobs} waiting ScheduledJobs become Ready`, {
  ours: small.ready,
  baseline: small.bareReady,
  unit: "ms",
  target: 1.5,
});
if (SIZES[1]) {
  const large = await measure(SIZES[1], 1);
  report(`The same for ${large.jobs}, against ${small.jobs}`, {
    ours: large.ready,
    baseline: small.ready,
    unit: "ms",
    target: 12,
  });
}
await scaleOperator(1);

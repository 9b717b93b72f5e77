// Memory with jobs that have run, against the same jobs before they had.
import { setTimeout as sleep } from "node:timers/promises";
import { residentMemory } from "../harness/cluster.js";
import { api, operatorWrites, paths } from "../support/api.js";
import { askLeader, leaderPid, scaleOperator } from "../support/operator.js";
import { condition } from "../support/tenant.js";
import { createFleet, leaveFleets, namesOf, operatorAtRest, restartOperator } from "./fleet.js";
import { addHistory, runModels } from "./history.js";
import { report } from "./report.js";

const JOBS = Number(process.env.JOBS ?? 2000);
const REST_SECONDS = Number(process.env.REST_SECONDS ?? 30);
/** The CronJob controller goes through all Jobs of a namespace at each change of one. */
const PER_NAMESPACE = 200;
const HAVE_RUN = 150;
const KEPT = ["success", "failure", "success", "failure", "success", "failure"] as const;

const env = Array.from({ length: 44 }, (_, index) => ({
  name: `SERVICE_${index}_ENDPOINT`,
  value: `https://service-${index}.internal.example.com/api/v1`,
}));
const resources = { requests: { cpu: "10m", memory: "16Mi" }, limits: { memory: "64Mi" } };
const podTemplate = { spec: { containers: [{ name: "job", env, resources }] } };
const spec = { image: process.env.BUSYBOX_IMAGE, podTemplate };

/** In a new process, which has read everything, looked at every job, and been scraped. */
async function memoryAfterRestart(what: string) {
  await restartOperator();
  const since = Date.now();
  await sleep((REST_SECONDS * 1000) / 2);
  await askLeader("/metrics");
  await sleep((REST_SECONDS * 1000) / 2);
  const { now, peak } = await residentMemory(await leaderPid());
  const writes = operatorWrites(since).length;
  console.log(`${what}: ${Math.round(now)} MB at rest, ${Math.round(peak)} MB at the peak, ${writes} writes`);
  return { now, peak };
}

const empty = await memoryAfterRestart("No jobs");
const models = await runModels(spec);
const fleets = [];
while (fleets.length * PER_NAMESPACE < JOBS) fleets.push(await createFleet(PER_NAMESPACE, spec));
for (const fleet of fleets) await fleet.when(namesOf(PER_NAMESPACE).at(-1), condition);
await operatorAtRest();
const [jobs, haveRun] = [fleets.length * PER_NAMESPACE, fleets.length * HAVE_RUN];
const fresh = await memoryAfterRestart(`${jobs} jobs of a ${JSON.stringify(podTemplate).length}-byte template`);

await scaleOperator(0);
for (const fleet of fleets) await addHistory(fleet, namesOf(HAVE_RUN), models, [...KEPT]);
const busy = await memoryAfterRestart(`The same, ${haveRun} of them with a history`);
const pods = await api.list(paths.pods(fleets[0].namespace));
if (pods.length !== HAVE_RUN * KEPT.length) throw new Error("Kept pods were removed before they were measured");

for (const [when, reading] of Object.entries({ "at rest": "now", "at the peak of a restart": "peak" })) {
  const job = ((fresh[reading] - empty[reading]) * 1024) / jobs;
  const history = ((busy[reading] - fresh[reading]) * 1024) / haveRun;
  report(`A job with its history, ${when}`, { ours: job + history, baseline: job, unit: "KB", target: 2 });
  report(`The whole process, ${when}`, { ours: busy[reading], baseline: fresh[reading], unit: "MB" });
}
await leaveFleets(fleets);

// Memory with jobs that have run, against the same jobs before they had.
import { api, paths } from "../support/api.js";
import { scaleOperator } from "../support/operator.js";
import { condition } from "../support/tenant.js";
import { createFleet, leaveFleets, namesOf, operatorAtRest } from "./fleet.js";
import { addHistory, runModels } from "./history.js";
import { memoryAfterRestart } from "./memory.js";
import { report } from "./report.js";

const JOBS = Number(process.env.JOBS ?? 2000);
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

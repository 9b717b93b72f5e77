import { api, kubectl, operatorWrites, paths, until } from "../support/api.js";
import { leader, scaleOperator } from "../support/operator.js";
import { condition } from "../support/tenant.js";
import { createFleet, makeReadyBare, removeFleet } from "./fleet.js";
import { report, timed } from "./report.js";

const SIZE = 1000;
const ROUNDS = 3;

/** From the operator's "Leading" line, so its first lists count, to the end of its last status write. */
async function timeOperator(fleet) {
  const since = Date.now();
  await scaleOperator(1);
  await fleet.when(`job-${SIZE - 1}`, condition);
  await until("every job", async () =>
    (await api.list(paths.scheduledJobs(fleet.namespace))).every((job) => condition(job)),
  );
  const log = (await kubectl("-n", "cronward", "logs", await leader()))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const last = operatorWrites(since).findLast(({ resource }) => resource === "scheduledjobs");
  return last.time - Date.parse(log.find(({ msg }) => msg === "Leading").time);
}

const [ours, baseline] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  await scaleOperator(0);
  const managed = await createFleet(SIZE);
  ours.push(await timeOperator(managed));
  const { status } = await managed.get("job-0");
  await scaleOperator(0);
  await removeFleet(managed);

  const bare = await createFleet(SIZE);
  baseline.push(await timed(() => makeReadyBare(bare, status)));
  await removeFleet(bare);
}
await scaleOperator(1);
report("1,000 waiting ScheduledJobs become Ready", { ours, baseline, unit: "ms", target: 1.5 });

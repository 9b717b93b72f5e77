// The operator's resident memory, in megabytes.
import { setTimeout as sleep } from "node:timers/promises";
import { residentMemory } from "../harness/cluster.js";
import { operatorWrites } from "../support/api.js";
import { askLeader, leaderPid } from "../support/operator.js";
import { restartOperator } from "./fleet.js";

const REST_SECONDS = Number(process.env.REST_SECONDS ?? 30);

/** After a rest, with one scrape in it. */
export async function memoryAtRest(what: string) {
  const since = Date.now();
  await sleep((REST_SECONDS * 1000) / 2);
  await askLeader("/metrics");
  await sleep((REST_SECONDS * 1000) / 2);
  const { now, peak } = await residentMemory(await leaderPid());
  const writes = operatorWrites(since).length;
  console.log(`${what}: ${Math.round(now)} MB at rest, ${Math.round(peak)} MB at the peak, ${writes} writes`);
  return { now, peak };
}

/** In a new process, which has read everything and looked at every job. */
export async function memoryAfterRestart(what: string) {
  await restartOperator();
  return memoryAtRest(what);
}

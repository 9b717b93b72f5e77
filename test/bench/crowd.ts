// 1,000 jobs that are due in one minute, with a deadline of 60 s: more than the CronJob controller can start.
import { api, at, comingTick, paths, sleepUntil, until } from "../support/api.js";
import { createFleet, removeFleet } from "./fleet.js";

const SIZE = 1000;

const tick = comingTick(45);
// No scheduler has this name, so the pods cost the node nothing.
const podTemplate = { spec: { schedulerName: "none" } };
const fleet = await createFleet(SIZE, {
  schedule: at(tick),
  startingDeadlineSeconds: 60,
  pendingTimeoutSeconds: 3000,
  podTemplate,
});
if (Date.now() > tick) throw new Error("The jobs were not made in time for their tick");
await sleepUntil(tick + 65_000);

const outcomes = await until("each occurrence to have a Job or a verdict", async () => {
  const jobs = await api.list(paths.jobs(fleet.namespace));
  const made = new Set(jobs.map(({ metadata }) => metadata.ownerReferences[0].name));
  const all = (await api.list(paths.scheduledJobs(fleet.namespace))).map(({ metadata, status }) =>
    [made.has(metadata.name) && "a Job", ...(status.runs ?? []).map(({ verdict }) => verdict)]
      .filter(Boolean)
      .join(" and "),
  );
  return all.every(Boolean) && all;
});
const [started, missed] = ["a Job", "Missed"].map((outcome) => outcomes.filter((other) => other === outcome).length);
const seconds = Math.round((Date.now() - tick) / 1000);
console.log(
  `${SIZE} due in one minute, ${seconds} s later: ${started} have a Job, ${missed} are Missed, ${SIZE - started - missed} anything else (target 0)`,
);
await api.call("DELETE", paths.pods(fleet.namespace));
await removeFleet(fleet);

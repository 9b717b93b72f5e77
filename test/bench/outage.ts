// What an outage adds to `cronward local run`. It needs `npm run build`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, floorTo, MINUTE } from "../../core/time.js";
import { cronward, folderWith } from "../support/cli.js";
import { report, timed } from "./report.js";

const ROUNDS = 11;
const ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Sydney"];

// The schedules differ, so that no cache answers for all. None is due now: starting runs would hide the cost.
const [from, to] = [20, 40].map((ahead) => (new Date().getUTCMinutes() + ahead) % 60);
const timings = Array.from({ length: 500 }, (_, index) => {
  const timeZone = ZONES[index % ZONES.length];
  const shift = timeZone === "Asia/Kolkata" ? 30 : 0;
  const minutes = `${(from + shift) % 60}-${(to + shift - (index % 11) + 60) % 60}`;
  const days = ["* * *", "* * 1-5", `${1 + (index % 28)} * *`, `* * ${index % 7}`, "* * *", "L * *", "* * *"];
  return { schedule: `${minutes} ${index % 2 ? "*" : `${index % 13}-23`} ${days[index % days.length]}`, timeZone };
});
const manifests = timings.map((timing, index) =>
  JSON.stringify({
    apiVersion: "cronward.dev/v1",
    kind: "ScheduledJob",
    metadata: { name: `job-${index}` },
    spec: { ...timing, command: ["true"] },
  }),
);
const cwd = await folderWith({ "jobs.yaml": manifests.join("\n---\n"), "var/state.json": "" });

async function timeAfter(outage: number) {
  const watermark = floorTo(MINUTE, Date.now()) - outage;
  const record = { watermark, waiting: [], queuedAt: watermark, running: [], runs: [] };
  const jobs = Object.fromEntries(timings.map((timing, index) => [`job-${index}`, { ...record, timing }]));
  writeFileSync(join(cwd, "var/state.json"), JSON.stringify({ version: 1, pauses: [], jobs }));
  return timed(async () => {
    const { code, stderr } = await cronward(["local", "run"], { cwd });
    const verdicts = stderr.match(/"verdict":"Missed"/g)?.length ?? 0;
    if (code !== 0 || stderr.includes("Run started") || verdicts !== (outage > MINUTE ? 500 : 0))
      throw new Error(stderr);
  });
}

const [ours, baseline] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  baseline.push(await timeAfter(MINUTE));
  ours.push(await timeAfter(365 * DAY));
}
report("local run of 500 jobs after a year's outage, against a minute's", { ours, baseline, unit: "ms", target: 2 });

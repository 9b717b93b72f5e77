import { timingOf } from "../../core/calendar/spread.js";
import { cronward } from "../support/cli.js";
import { report, timed } from "./report.js";

const cronJob = (index: number) => `apiVersion: batch/v1
kind: CronJob
metadata:
  name: job-${index}
spec:
  schedule: "${index % 60} ${index % 23} * * ${index % 7}"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: app
              image: registry.example.com/tools:1
              args: [report, "--part=${index}"]
`;

async function timeImport(count: number) {
  const input = Array.from({ length: count }, (_, index) => cronJob(index)).join("---\n");
  return timed(async () => {
    const { code, stderr } = await cronward(["import", "-f", "-"], { input });
    if (code !== 0) throw new Error(stderr);
  });
}

const [ours, baseline] = [[], []];
for (let round = 0; round < 3; round++) {
  baseline.push(await timeImport(1000));
  ours.push(await timeImport(10_000));
}
report("Importing 10,000 CronJobs, against 1,000", { ours, baseline, unit: "ms", target: 12 });

const inMinute = new Map();
for (let index = 0; index < 1000; index++) {
  const { schedule } = timingOf({
    metadata: { namespace: "shop", name: `job-${index}` },
    spec: { schedule: "H * * * *" },
  });
  inMinute.set(schedule, (inMinute.get(schedule) ?? 0) + 1);
}
report("The busiest minute under H, against all hourly jobs", {
  ours: Math.max(...inMinute.values()),
  baseline: 1000,
  unit: "jobs",
  target: 0.04,
});

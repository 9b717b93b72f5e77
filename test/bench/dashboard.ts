// From starting the command to an overview of 5,000 jobs that answers a search.
import { kubectl } from "../support/api.js";
import { launchBrowser, startDashboard } from "../support/dashboard.js";
import { createFleet, operatorAtRest, removeFleet } from "./fleet.js";
import { report, timed } from "./report.js";

const [SIZE, ROUNDS] = [5000, 5];

const fleet = await createFleet(SIZE);
await operatorAtRest();
const browser = await launchBrowser();
const [ours, baseline] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  baseline.push(await timed(() => kubectl("get", "sj", "-A", "-o", "json")));
  const page = await browser.newPage();
  let dashboard;
  ours.push(
    await timed(async () => {
      dashboard = await startDashboard();
      await page.goto(dashboard.url);
      await page.getByLabel("Search").fill(`job-${SIZE - 1}`);
      await page.getByRole("link", { name: `job-${SIZE - 1}` }).waitFor();
    }),
  );
  dashboard.stop();
  await page.close();
}
await browser.close();
report("The overview of 5,000 jobs, against kubectl", { ours, baseline, unit: "ms", target: 1.5 });
await removeFleet(fleet);

// How soon an overview of 5,000 jobs answers a search, and what more viewers cost the API server. JOBS sets another size.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { DASHBOARD_URL, PREFIX } from "../harness/dashboard.js";
import { provideDashboard } from "../harness/release.js";
import { kubectl, until } from "../support/api.js";
import { launchBrowser, startDashboard } from "../support/dashboard.js";
import { upgradeChart } from "../support/operator.js";
import { grant, LIST_JOBS } from "../support/rights.js";
import { logIn, openSite, type Site } from "../support/shared-dashboard.js";
import { createFleet, operatorAtRest, removeFleet } from "./fleet.js";
import { report, timed } from "./report.js";

const [SIZE, ROUNDS, VIEWERS] = [Number(process.env.JOBS ?? 5000), 5, 50];
const JOBS = `${SIZE.toLocaleString("en")} jobs`;

async function search(page: Page, url: string) {
  await page.goto(url);
  await page.getByLabel("Search").fill(`job-${SIZE - 1}`);
  await page.getByRole("link", { name: `job-${SIZE - 1}` }).waitFor();
}

/** @param round Resolves to its own time. */
async function againstKubectl(work: string, target: number, round: () => Promise<number>) {
  const [ours, baseline] = [[], []];
  while (ours.length < ROUNDS) {
    baseline.push(await timed(() => kubectl("get", "sj", "-A", "-o", "json")));
    ours.push(await round());
  }
  report(`${work}, against kubectl`, { ours, baseline, unit: "ms", target });
}

/** From starting the command. */
async function timeLocalOverview() {
  await againstKubectl(`The overview of ${JOBS}`, 1.5, async () => {
    const page = await browser.newPage();
    let dashboard;
    const ms = await timed(async () => search(page, (dashboard = await startDashboard()).url));
    dashboard.stop();
    await page.close();
    return ms;
  });
}

/** From opening the page, for someone who is logged in. Each round has a new browser profile, and so no cache. */
async function timeSharedOverview(account: string) {
  const first = await browser.newPage({ ignoreHTTPSErrors: true });
  await logIn(first, account);
  // The server has listed the jobs long before anybody comes.
  await search(first, DASHBOARD_URL);
  const storageState = await first.context().storageState();
  await first.close();
  await againstKubectl(`The shared overview of ${JOBS}`, 0.5, async () => {
    const page = await browser.newPage({ ignoreHTTPSErrors: true, storageState });
    const ms = await timed(() => search(page, DASHBOARD_URL));
    await page.close();
    return ms;
  });
}

/** The server may watch only these two kinds. The API server does not count by client, so the operator's and the kubelet's are among them. */
async function openWatches() {
  const counts = [];
  // Each watch is closed for a moment when it is renewed.
  for (; counts.length < 3; await sleep(500)) {
    const metrics = await kubectl("get", "--raw", "/metrics");
    const lines = metrics.matchAll(
      /^apiserver_longrunning_requests\{.*resource="(scheduledjobs|secrets)".*verb="WATCH".* (\d+)$/gm,
    );
    counts.push([...lines].reduce((sum, [, , count]) => sum + Number(count), 0));
  }
  return Math.max(...counts);
}

async function countWatches(site: Site, accounts: string[]) {
  async function view(account: string) {
    const visitor = site.newVisitor();
    await visitor.logIn(account);
    const stream = await visitor.listen();
    await until(`${account} to see the jobs`, () => stream.updates.some(({ changed }) => changed.length === SIZE));
    return stream;
  }
  const streams = [await view(accounts[0])];
  const baseline = await openWatches();
  for (const account of accounts.slice(1)) streams.push(await view(account));
  const ours = await openWatches();
  assert.ok(!streams.some(({ hasEnded }) => hasEnded), "Every viewer is still there");
  for (const stream of streams) stream.close();
  const work = `The API server's watches of ScheduledJobs and Secrets with ${VIEWERS} viewers, against one`;
  report(work, { ours, baseline, unit: "watches", target: 1 });
}

/** The release is left as it was. */
async function withSharedDashboard(work: (site: Site) => Promise<void>) {
  const isOn = JSON.parse(await readFile(process.env.CHART_VALUES, "utf8")).dashboard?.enabled;
  try {
    if (!isOn) await upgradeChart(await provideDashboard());
    const site = await openSite();
    await work(site).finally(site.close);
  } finally {
    if (!isOn) await upgradeChart();
  }
}

const fleet = await createFleet(SIZE);
await operatorAtRest();
const browser = await launchBrowser();
try {
  await timeLocalOverview();
  await withSharedDashboard(async (site) => {
    const accounts = Array.from({ length: VIEWERS }, (_, index) => fleet.address(`viewer-${index}`));
    for (const account of accounts) await grant(fleet.namespace, { kind: "User", name: PREFIX + account }, LIST_JOBS);
    await operatorAtRest();
    await timeSharedOverview(accounts[0]);
    await countWatches(site, accounts);
  });
} finally {
  await browser.close();
  await removeFleet(fleet);
}

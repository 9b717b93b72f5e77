import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseAllDocuments } from "yaml";
import billing from "../../examples/shop/billing.js";
import { SendDailyReport } from "../../examples/shop/daily-report.js";
import { expireCarts } from "../../examples/shop/expire-carts.js";
import localJobs from "../../examples/local-jobs.js";
import jobs from "../../examples/shop/jobs.js";
import { jobsFileOf } from "../../cli/local/jobs.js";
import { runJob, type Job } from "../../runner/api/index.js";
import { ROOT } from "../harness/paths.js";
import { cronward } from "../support/cli.js";

const messagesOf = async (name: string) =>
  (await runJob(jobs.find((job) => job.name === name) as Job)).log.map(({ message }) => message);

async function serveShop(status: number) {
  const requests: object[] = [];
  const server = createServer(({ method, url, headers }, response) => {
    requests.push({ method, url, key: headers["idempotency-key"] });
    response.writeHead(status, { connection: "close" }).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { requests, payload: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/expire` } };
}

test("the report adds up the orders of the day before its scheduled time", async () => {
  const placedBetween = vi.fn(async () => [
    { product: "mug", cents: 1250 },
    { product: "teapot", cents: 3005 },
  ]);
  const scheduledTime = new Date("2027-01-31T07:00:00Z");
  const { log } = await runJob(new SendDailyReport({ placedBetween }), { scheduledTime });
  expect(placedBetween).toHaveBeenCalledWith(new Date("2027-01-30T07:00:00Z"), scheduledTime);
  expect(log).toEqual([{ level: "info", message: "2 orders in 24 hours, worth 42.55 EUR." }]);
});

test("the registered report uses the sample orders", async () => {
  expect(await messagesOf("send_daily_report")).toEqual(["24 orders in 24 hours, worth 300.00 EUR."]);
});

test("each sync works on its own warehouse", async () => {
  expect(await messagesOf("sync_north")).toEqual(["Sold out: kettle.", "Synced 3 products from the north warehouse."]);
  expect(await messagesOf("sync_south")).toEqual(["Synced 2 products from the south warehouse."]);
});

test("the HTTP call posts to the payload's URL, with the run's id as its idempotency key", async () => {
  const { requests, payload } = await serveShop(204);
  expect(await runJob(expireCarts, { payload, runId: "run-7" })).toMatchObject({ resultCode: 0 });
  expect(requests).toEqual([{ method: "POST", url: "/expire", key: "run-7" }]);
});

test("the HTTP call fails on an error status, and stops when its run does", async () => {
  const { payload } = await serveShop(503);
  expect((await runJob(expireCarts, { payload })).error).toEqual(new Error("The shop answered 503."));
  expect((await runJob(expireCarts, { payload, signal: AbortSignal.abort() })).error).toMatchObject({
    name: "AbortError",
  });
});

test("the local jobs begin with those of first-jobs.yaml", async () => {
  const manifests = parseAllDocuments(readFileSync(join(ROOT, "examples/first-jobs.yaml"), "utf8"));
  const twins = (await jobsFileOf({ jobs: join(ROOT, "examples/local-jobs.ts") }).load()).slice(0, manifests.length);
  const essence = (name, { email, emailOnFailure }) => ({ name, email, emailOnFailure });
  expect(twins.map(({ name, options }) => essence(name, options))).toEqual(
    manifests.map((document) => document.toJS()).map(({ metadata, spec }) => essence(metadata.name, spec)),
  );
});

test("no example that the demo schedules opens a connection", async () => {
  const [fetched, connected] = [vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("No network")), vi.fn()];
  subscribe("net.client.socket", connected);
  onTestFinished(() => {
    fetched.mockRestore();
    unsubscribe("net.client.socket", connected);
  });
  const scheduled = (await jobsFileOf({ jobs: join(ROOT, "examples/local-jobs.ts") }).load()).filter(
    ({ options }) => !options.suspend,
  );
  expect(scheduled).toHaveLength(5);
  for (const { name } of scheduled) await runJob(localJobs.find((job) => job.name === name) as Job);
  expect([fetched.mock.calls, connected.mock.calls]).toEqual([[], []]);
});

test("the shop bundles where it is, with no install of its own", async () => {
  const { code, stdout, stderr } = await cronward(["manifests"], { cwd: join(ROOT, "examples/shop") });
  expect(code, stderr).toBe(0);
  const scheduledJobs = parseAllDocuments(stdout).filter((document) => document.get("kind") === "ScheduledJob");
  expect(scheduledJobs.map((document) => document.getIn(["metadata", "name"])).sort()).toEqual([
    "expire-carts",
    "send-daily-report",
    "sync-north",
    "sync-south",
  ]);
});

test("the billing run ships as a Calendar and a chain for each tenant", async () => {
  const { code, stdout, stderr } = await cronward(["manifests", "--jobs=billing.ts", "--image=shop:1"], {
    cwd: join(ROOT, "examples/shop"),
  });
  expect([code, stderr]).toEqual([0, ""]);
  const [calendar, ...scheduledJobs] = parseAllDocuments(stdout).map((document) => document.toJS());
  expect([calendar.kind, calendar.metadata.name, scheduledJobs.length]).toEqual(["Calendar", "bank-holidays", 150]);
  expect(scheduledJobs.map(({ spec }) => spec).filter(({ tenant }) => tenant === "tenant-7")).toMatchObject([
    { except: [{ calendar: "bank-holidays" }], notAfter: "2027-03-31", pool: { size: 3 } },
    { after: ["extract-tenant-7"], pool: { size: 3 } },
    { after: ["invoice-tenant-7"], pool: { size: 3 } },
  ]);
});

test("a tenant with nothing to bill is declined", async () => {
  const extract = (tenant: string) => runJob(billing.find(({ name }) => name === `extract-${tenant}`) as Job);
  expect((await extract("tenant-10")).declined).toBe("tenant-10 has no unbilled orders.");
  expect((await extract("tenant-7")).log).toEqual([{ level: "info", message: "Extracted 7 orders of tenant-7." }]);
});

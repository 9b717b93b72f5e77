import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { describe } from "vitest";
import { DAY } from "../../core/time.js";
import { apiServer, kubectl } from "../support/api.js";
import { folderWith } from "../support/cli.js";
import { startDashboard } from "../support/dashboard.js";
import { expectUsable, shows, test } from "../support/pages.js";
import { createObserved, runByHand, UNSCHEDULABLE } from "../support/plain-cronjobs.js";
import { startRelay } from "../support/relay.js";
import { busybox, NOT_DUE } from "../support/tenant.js";

const HOSTILE = "<img src=x onerror=alert(1)>";

const names = (page) => page.locator("tbody th b").allTextContents();
const focused = (page) => page.evaluate("document.activeElement.textContent");
const hoursAhead = (hours: number) => (new Date().getUTCHours() + hours) % 24;

async function expectInView(expect, locator) {
  const { y, height } = await locator.boundingBox();
  expect(y).toBeGreaterThanOrEqual(0);
  expect(y + height).toBeLessThanOrEqual(locator.page().viewportSize().height);
}

async function kubeconfigWith({ cluster = {}, user = {}, context = {} }) {
  const config = JSON.parse(await kubectl("config", "view", "--raw", "--flatten", "--minify", "-ojson"));
  Object.assign(config.clusters[0].cluster, cluster);
  Object.assign(config.contexts[0].context, context);
  if (user.token) config.users[0].user = user;
  return `--kubeconfig=${join(await folderWith({ config: JSON.stringify(config) }), "config")}`;
}

describe.concurrent("the dashboard", () => {
  test("shows trouble first as it happens, and by keyboard leads to its cause", async ({ tenant, open, expect }) => {
    const { page } = await open("-n", tenant.namespace);
    await shows(page, "There are no jobs in the namespace");
    await tenant.patchNamespace({ annotations: { "cronward.dev/scheduling-disabled": "before its first job" } });
    await shows(page, `Scheduling is disabled for the namespace ${tenant.namespace}: before its first job`);
    await tenant.patchNamespace({ annotations: { "cronward.dev/scheduling-disabled": null } });
    const received = [];
    page.on(
      "response",
      (response) =>
        response.url().includes("/api/job") &&
        response.text().then(
          (text) => received.push(text),
          () => {},
        ),
    );

    const secrets = { env: [{ name: "KEY", value: "hunter2" }], payload: "hunter2" };
    await tenant.create("archive", { schedule: NOT_DUE, ...busybox("sleep 600"), lockName: "ledger" });
    await tenant.create("billing", {
      schedule: "manual",
      ...busybox(`echo '${HOSTILE}'; exit 3`),
      ...secrets,
      lockName: "ledger",
      emailOnFailure: [tenant.address("oncall")],
    });
    await tenant.create("typo", { schedule: HOSTILE, command: ["true"] });
    await tenant.trigger("billing");
    await shows(page, "2 of 3 jobs need a look");
    expect(await names(page)).toEqual(["billing", "typo", "archive"]);
    expect(await page.locator("tbody").innerText()).toMatch(
      /Failed \(ExitCode\).*<img src=x.*At 00:00, on day 29 of the month/s,
    );

    await tenant.trigger("archive");
    await tenant.patchNamespace({ annotations: { "cronward.dev/scheduling-disabled": HOSTILE } });
    await shows(page, `Scheduling is disabled for the namespace ${tenant.namespace}: ${HOSTILE}`);
    await shows(page, /day 29 of the month.* UTC$/);
    await expectUsable(page, "overview");

    // It is failing too.
    await page.getByLabel("State").selectOption("paused");
    await page.getByLabel("Search").pressSequentially("EXITCODE");
    await page.reload();
    await shows(page, "billing");
    expect(await names(page)).toEqual(["billing"]);

    await page.getByLabel("State").press("Tab");
    expect(await focused(page)).toBe(`${tenant.namespace}/billing`);
    await page.keyboard.press("Enter");
    expect(await page.locator(".log").innerText()).toBe(`${HOSTILE}\n`);
    for (const text of [
      "Scheduling is disabled for the namespace",
      /Held by archive-m/,
      tenant.address("oncall"),
      `cronward trigger billing -n ${tenant.namespace}`,
    ])
      await shows(page, text);
    await page.getByRole("img", { name: /^Oldest first/ }).waitFor();
    await expectUsable(page, "job");
    expect(await page.locator("img").count()).toBe(0);
    expect(received.join()).toContain("ledger");
    expect(received.join()).not.toContain("hunter2");

    await tenant.remove("scheduledJobs", "billing");
    await shows(page, `There is no job ${tenant.namespace}/billing`);
  });

  test("shows where the day is crowded, what H would spread, and an observed job as such", async ({
    tenant,
    open,
    expect,
  }) => {
    const hour = hoursAhead(6);
    for (const name of ["a", "b", "c"]) await tenant.create(name, { schedule: `0 ${hour} * * *`, command: ["true"] });
    const options = { schedule: `0 ${hour} * * *`, concurrencyPolicy: "Forbid", pod: UNSCHEDULABLE };
    await runByHand(await createObserved(tenant, "legacy", options), "by-hand");
    const { page } = await open("-n", tenant.namespace);
    await page.getByRole("link", { name: "The day ahead" }).click();
    for (const text of ["The busiest minute starts 4.", "H would spread 3", `could be H ${hour} * * *`])
      await shows(page, text);
    await expectUsable(page, "day");

    await page.getByRole("link", { name: "legacy" }).click();
    for (const text of [/^observed$/i, "Forbid", "Unschedulable", "kubectl delete job by-hand"])
      await shows(page, text);
    expect(await page.locator("main").innerText()).not.toContain("cronward trigger");
  });

  test("explains what the user may not see, and then shows what they may", async ({ tenant, open }) => {
    const { namespace } = tenant;
    await tenant.create("work", { schedule: NOT_DUE, command: ["true"] });
    const token = (await kubectl("-n", namespace, "create", "token", "default")).trim();
    const { page } = await open(await kubeconfigWith({ user: { token }, context: { namespace } }));
    await shows(page, /cannot list resource "scheduledjobs".*Ask an administrator/);
    await expectUsable(page, "forbidden");

    await kubectl(
      "-n",
      namespace,
      "create",
      "rolebinding",
      "view",
      "--clusterrole=view",
      `--serviceaccount=${namespace}:default`,
    );
    await shows(page, `Only the namespace ${namespace} is shown, since you may not watch them all.`);
    await shows(page, "1 job, and no trouble");
  });

  test("says when it has lost the cluster, catches up, and says when it has stopped", async ({
    tenant,
    open,
    onTestFinished,
  }) => {
    const relay = await startRelay(apiServer.url);
    onTestFinished(relay.close);
    relay.fallSilent();
    const { page, stop } = await open(
      "-n",
      tenant.namespace,
      await kubeconfigWith({ cluster: { server: relay.origin } }),
    );
    await shows(page, "The cluster does not answer");
    relay.mend();
    await shows(page, "There are no jobs");

    relay.fallSilent();
    await shows(page, "Lost the cluster");
    await tenant.create("meanwhile", { schedule: NOT_DUE, command: ["true"] });
    relay.mend();
    await shows(page, "meanwhile");
    await page.getByText("Lost the cluster").waitFor({ state: "detached" });

    stop();
    await shows(page, "If cronward dashboard has stopped");
  });

  test("says that it is not live when its link goes silent, and no clock makes a run overdue", async ({
    tenant,
    newPage,
    onTestFinished,
    expect,
  }) => {
    await tenant.create("nightly", { schedule: `0 ${hoursAhead(6)} * * *`, command: ["true"] });
    const { url, stop } = await startDashboard("-n", tenant.namespace);
    const relay = await startRelay(url);
    onTestFinished(stop);
    onTestFinished(relay.close);
    const page = await newPage([relay.origin], { viewport: { width: 360, height: 300 }, timezoneId: "Asia/Tokyo" });
    await page.clock.setFixedTime(Date.now() + 2 * DAY);
    await page.goto(`${relay.origin}/${new URL(url).search}`);
    const liveness = (label: string) => page.locator("header").getByText(new RegExp(` ${label}$`));
    const expectOnTime = async () =>
      expect(await page.locator("tbody").innerText()).toMatch(/^✓ Active.*UTC.*GMT\+9\s\(in [456]h/s);
    await liveness("Live").waitFor();
    await expectOnTime();

    await page.evaluate("scrollTo(0, 1000)");
    relay.fallSilent();
    await shows(page, "The link to it has gone silent.");
    expect(await page.evaluate("scrollY")).toBeGreaterThan(50);
    await expectInView(expect, liveness("Not live"));
    await expectOnTime();
    await expectUsable(page, "not-live");

    relay.answer("HTTP/1.1 502 Bad Gateway\r\nconnection: close\r\n\r\n");
    await shows(page, "answers 502");
    await tenant.create("other", { schedule: "manual", command: ["true"] });
    relay.mend();
    await shows(page, "2 jobs, and no trouble");
    await liveness("Live").waitFor();

    // A headless tab is never hidden.
    const setHidden = (value: boolean) =>
      page.evaluate(`Object.defineProperty(document, "hidden", { value: ${value}, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"))`);
    await setHidden(true);
    await liveness("Connecting").waitFor();
    await tenant.remove("scheduledJobs", "other");
    await setHidden(false);
    await shows(page, "1 job, and no trouble");
    await expectOnTime();

    relay.answer("HTTP/1.1 401 Unauthorized\r\nconnection: close\r\n\r\n");
    await shows(page, "This URL no longer works");
    expect(await page.locator("body").innerText()).not.toContain("nightly");
  });

  test("folds its banners on a phone, and comes back to row 121", async ({ tenant, open, expect }) => {
    // An invalid job costs the cluster no CronJob.
    for (let row = 1; row <= 121; row++) {
      const annotations = row <= 6 ? { "cronward.dev/scheduling-disabled": "until the move is over" } : {};
      await tenant.post(
        `row-${String(row).padStart(3, "0")}`,
        { schedule: "soon", command: ["true"] },
        { annotations },
      );
    }
    const { page } = await open("-n", tenant.namespace);
    await page.setViewportSize({ width: 360, height: 640 });
    await page.getByRole("option", { name: "Not ready (121)" }).waitFor({ state: "attached" });
    await shows(page, "Scheduling is disabled for 6 jobs.");
    await expectInView(expect, page.getByText("row-001", { exact: true }));

    await page.getByText("Show more").press("Enter");
    await page.locator("a:focus").waitFor();
    expect(await focused(page)).toBe(`${tenant.namespace}/row-101`);

    const link = page.locator("tbody a", { hasText: "row-121" });
    await link.scrollIntoViewIfNeeded();
    const { y } = await link.boundingBox();
    await link.click();
    await page.locator("h1:focus", { hasText: "row-121" }).waitFor();
    expect(await page.evaluate("scrollY")).toBe(0);
    expect(await page.locator("main").innerText()).not.toContain("Scheduling is disabled");

    // The rows above it are no longer as they were left.
    await tenant.remove("scheduledJobs", "row-050");
    for (const comeBack of [() => page.goBack(), () => page.reload()]) {
      await comeBack();
      await link.and(page.locator(":focus")).waitFor();
      await shows(page, "120 of 120 jobs");
      expect(Math.abs((await link.boundingBox()).y - y)).toBeLessThan(2);
    }
  });

  test("answers only reads from this machine that have the token", async ({ onTestFinished, expect }) => {
    const { url, stop } = await startDashboard();
    onTestFinished(stop);
    const { origin, search, port } = new URL(url);
    const ask = async (path: string, options = {}) => {
      const [response] = await once(request(origin + path, options).end(), "response");
      return response.destroy();
    };
    const statusOf = async (path: string, options?) => (await ask(path, options)).statusCode;

    for (const path of ["/", "/dashboard.js", "/api/updates", "/api/day"]) {
      expect(await statusOf(path + search)).toBe(200);
      expect(await statusOf(path)).toBe(401);
      expect(await statusOf(`${path}${search.slice(0, -1)}x`)).toBe(401);
      expect(await statusOf(path + search, { headers: { host: `localhost.example.com:${port}` } })).toBe(403);
      expect(await statusOf(path + search, { method: "POST" })).toBe(405);
    }
    expect((await ask(`/${search}`)).headers["content-security-policy"]).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
    await expect(once(connect(Number(port), process.env.TEST_HOST), "connect")).rejects.toThrow("ECONNREFUSED");
  });
});

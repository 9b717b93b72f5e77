import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { apiServer, kubectl } from "../support/api.js";
import { folderWith } from "../support/cli.js";
import { startDashboard } from "../support/dashboard.js";
import { expectUsable, shows, test } from "../support/pages.js";
import { createObserved, runByHand, UNSCHEDULABLE } from "../support/plain-cronjobs.js";
import { busybox, NOT_DUE } from "../support/tenant.js";

const HOSTILE = "<img src=x onerror=alert(1)>";

const names = (page) => page.locator("tbody th b").allTextContents();

async function kubeconfigWith({ cluster = {}, user = {}, context = {} }) {
  const config = JSON.parse(await kubectl("config", "view", "--raw", "--flatten", "--minify", "-ojson"));
  Object.assign(config.clusters[0].cluster, cluster);
  Object.assign(config.contexts[0].context, context);
  if (user.token) config.users[0].user = user;
  return `--kubeconfig=${join(await folderWith({ config: JSON.stringify(config) }), "config")}`;
}

describe.concurrent("the dashboard", () => {
  test("shows trouble first as it happens, and by keyboard leads to its cause", async ({ tenant, open }) => {
    const { page } = await open("-n", tenant.namespace);
    await shows(page, "There are no jobs in the namespace");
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

    await page.getByLabel("State").selectOption("trouble");
    await page.getByLabel("Search").pressSequentially("EXITCODE");
    await page.reload();
    await shows(page, "billing");
    expect(await names(page)).toEqual(["billing"]);

    for (let stops = 0; stops < 6; stops++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await page.locator(".log").innerText()).toBe(`${HOSTILE}\n`);
    for (const text of [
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

  test("shows where the day is crowded, what H would spread, and an observed job as such", async ({ tenant, open }) => {
    const hour = (new Date().getUTCHours() + 6) % 24;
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
    const { hostname, port } = new URL(apiServer.url);
    const links = [];
    let isDown = true;
    const relay = createServer((socket) => {
      if (isDown) return socket.on("error", () => {});
      const upstream = connect(Number(port || 443), hostname).on("error", () => {});
      links.push(socket.on("error", () => {}).pipe(upstream), upstream.pipe(socket));
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void relay.close());
    const { page, stop } = await open(
      "-n",
      tenant.namespace,
      await kubeconfigWith({ cluster: { server: `https://127.0.0.1:${relay.address().port}` } }),
    );
    await shows(page, "The cluster does not answer");
    isDown = false;
    await shows(page, "There are no jobs");

    isDown = true;
    for (const link of links) link.unpipe();
    await shows(page, "Lost the cluster");
    await tenant.create("meanwhile", { schedule: NOT_DUE, command: ["true"] });
    isDown = false;
    await shows(page, "meanwhile");
    await page.getByText("Lost the cluster").waitFor({ state: "detached" });

    stop();
    await shows(page, "The dashboard has stopped");
  });

  test("answers only reads from this machine that have the token", async ({ onTestFinished }) => {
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

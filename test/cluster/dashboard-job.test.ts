// A job's page in Chromium, through `cronward dashboard --actions`, which has the archive.
import { describe } from "vitest";
import { DAY, formatTime } from "../../core/time.js";
import { calendarPaths } from "../../client/paths.js";
import { api, until } from "../support/api.js";
import { expectUsable, shows, test as base } from "../support/pages.js";
import { UNSCHEDULABLE } from "../support/plain-cronjobs.js";
import { busybox } from "../support/tenant.js";

/** `visit` opens a page of one of the tenant's jobs, as a link in a mail would. */
const test = base.extend({
  visit: async ({ tenant, open }, use) => {
    const { page, url } = await open("--actions", "-n", tenant.namespace);
    await use(async (name: string, query = {}) => {
      await page.goto(`${url}&${new URLSearchParams({ job: `${tenant.namespace}/${name}`, ...query })}`);
      return page;
    });
  },
});

const manual = (script: string, spec = {}) => ({ schedule: "manual", ...busybox(script), ...spec });
const card = (page, heading: string | RegExp) =>
  page.locator("section", { has: page.getByRole("heading", { name: heading, level: 2, exact: true }) });
const panel = (page) => page.locator("section.run");
const press = (within, name: string) => within.getByRole("button", { name, exact: true }).click();
const dateIn = (days: number) => formatTime(Date.now() + days * DAY).slice(0, 10);

const runningPod = (tenant, name: string) =>
  until(`a pod of ${name} to run`, async () => (await tenant.pods(name)).find((pod) => pod.status.phase === "Running"));

describe.concurrent("a job's page", () => {
  test("runs a job, follows its log to a failure, and pauses and silences it", async ({ tenant, visit, expect }) => {
    // It fails when it is told to stop, which the test decides by shortening the pod's deadline.
    const script = "trap 'seq 30; echo The end; exit 7' TERM; seq 200; while :; do echo More; sleep 1; done";
    await tenant.create("import", manual(script, { podTemplate: { spec: { terminationGracePeriodSeconds: 60 } } }));
    const page = await visit("import");
    const [dialog, log] = [page.getByRole("dialog"), page.locator(".log")];
    const unread = () => log.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);

    await press(page, "Run now");
    await press(dialog, "Cancel");
    await press(page, "Run now");
    await shows(dialog, `Run ${tenant.namespace}/import now?`);
    await dialog.getByRole("button", { name: "Run it" }).dblclick();
    await shows(page.getByRole("status"), /Triggered import. Its Job is import-m/);
    await shows(log, "200");
    const first = await log.innerText();
    await expect.poll(() => log.innerText()).not.toBe(first);
    expect(await unread()).toBeLessThan(2);

    await log.evaluate((box) => box.scrollTo(0, 0));
    await page.getByRole("button", { name: "Show the new lines" }).waitFor();
    expect(await log.evaluate((box) => box.scrollTop)).toBe(0);
    await press(page, "Show the new lines");
    const { metadata } = await runningPod(tenant, "import");
    await api.patch(`/api/v1/namespaces/${tenant.namespace}/pods/${metadata.name}`, {
      spec: { activeDeadlineSeconds: 1 },
    });
    await shows(panel(page), "Timeout, exit code 7.");
    await shows(log, "The end");
    expect(await unread()).toBeLessThan(2);
    expect(await tenant.runs("import")).toHaveLength(1);

    await press(page, "Pause");
    await dialog.getByRole("combobox", { name: "For" }).selectOption("Until it is resumed");
    await dialog.getByLabel("Reason").fill("no");
    await press(dialog, "Pause it");
    await shows(dialog.getByRole("alert"), 'would read as "not disabled"');
    await expectUsable(page, "job-dialog");
    await dialog.getByLabel("Reason").fill("bad rates");
    await page.keyboard.press("Enter");
    await shows(page, /Paused Scheduling is disabled for this job: bad rates \(by /);
    await shows(page.getByRole("heading", { level: 1 }), "Failing");

    await press(page, "Silence");
    await dialog.getByLabel("Reason").fill("on it");
    await press(dialog, "Silence it");
    await shows(page, /Alerts are silenced until .*: on it \(by /);
    await expectUsable(page, "job-failing");
    for (const [button, yes, answer] of [
      ["End the silence", "End it", "Alerts are sent again for import."],
      ["Resume", "Resume it", "The pause of import has ended."],
    ]) {
      await press(page, button);
      await press(dialog, yes);
      await shows(page.getByRole("status"), answer);
    }
    await tenant.patchNamespace({ annotations: { "cronward.dev/scheduling-disabled": "freeze" } });
    await shows(page.locator(".cause"), "Scheduling is disabled for the namespace: freeze");
    expect(await page.getByText(/^Pause( it)?$/).count()).toBe(0);
  });

  test("names who holds a lock and a slot, after an edit and after a deletion", async ({ tenant, visit, expect }) => {
    const shared = { lockName: "ledger", pool: { name: "tenants", size: 1 } };
    const slowToStop = { podTemplate: { spec: { terminationGracePeriodSeconds: 900 } } };
    const waiting = { startingDeadlineSeconds: 3600, podTemplate: { spec: UNSCHEDULABLE } };
    await tenant.create("holder", manual("sleep 900", { ...shared, ...slowToStop }));
    await tenant.create("locked", manual("true", { lockName: "ledger", ...waiting }));
    await tenant.create("pooled", manual("true", { pool: shared.pool, ...waiting }));
    await tenant.trigger("holder");
    const { metadata } = await runningPod(tenant, "holder");
    const holder = metadata.labels["batch.kubernetes.io/job-name"];
    await Promise.all([tenant.trigger("locked"), tenant.trigger("pooled")]);

    const page = await visit("locked");
    await shows(page, `It waits for the lock ledger. That is held by ${holder}.`);
    await tenant.edit("holder", { lockName: "other" });
    await shows(card(page, "Lock"), `Held by ${holder} (its job was edited after it started)`);
    await card(page, "Lock").getByRole("link", { name: holder }).click();
    await card(page, "Pool")
      .getByRole("link", { name: /^pooled-m/ })
      .click();
    await shows(page, "It waits for a slot of the pool tenants. It is number 1 in line.");

    await tenant.remove("scheduledJobs", "holder");
    const stopping = `Held by ${holder} (deleted, but its pod has not stopped)`;
    await shows(card(page, "Pool"), stopping);
    await shows(card(page, "Pool"), "1 of 1 slot taken, and 1 waiting");
    await expectUsable(page, "job-waiting");
    await press(panel(page), "Stop");
    await press(page.getByRole("dialog"), "Stop it");
    await shows(panel(page), "This run never started, so it has no log.");

    await visit("locked");
    await shows(card(page, "Lock"), stopping);
    expect(await card(page, "Lock").innerText()).toContain("ledger is held.");
    // The kubelet does not shorten a grace period that has begun.
    await api.call("DELETE", `/api/v1/namespaces/${tenant.namespace}/pods/${metadata.name}`, {
      query: { gracePeriodSeconds: 0 },
    });
    await shows(card(page, "Lock"), "Held by locked-m");
    await shows(panel(page), "Unschedulable");
  });

  test("tells the truth about a run that has no log or ran out of memory", async ({ tenant, visit, expect }) => {
    await tenant.create("deleted", manual("sleep 900", { keep: { archiveLog: false } }));
    await tenant.create("unborn", manual("", { command: ["/no/such/program"] }));
    await tenant.create("greedy", manual("exec tail /dev/zero", { resources: { limits: { memory: "32Mi" } } }));
    await Promise.all(["deleted", "unborn", "greedy"].map((name) => tenant.trigger(name)));
    await tenant.remove("pods", (await runningPod(tenant, "deleted")).metadata.name);
    for (const [name, truth] of [
      ["deleted", "This run's pod was deleted, and its log went with it."],
      ["unborn", "This run never started, so it has no log."],
    ]) {
      const [{ jobName }] = await tenant.runs(name);
      if (name === "deleted") await until("the pod to go", async () => (await tenant.pods(name)).length === 0);
      const page = await visit(name);
      await page.setViewportSize({ width: 360, height: 640 });
      await page.getByRole("link", { name: `Open ${jobName}` }).click();
      const isInView = (note) => note.getBoundingClientRect().top > 0 && note.getBoundingClientRect().bottom <= 640;
      await expect.poll(() => panel(page).getByText(truth).evaluate(isInView)).toBe(true);
      await page.getByRole("link", { name: `Open ${jobName}` }).click();
      await expect.poll(() => panel(page).evaluate((section) => section === document.activeElement)).toBe(true);
      expect(await page.getByText("Read the whole log").count()).toBe(0);
    }
    await shows(panel(await visit("greedy")), "OOMKilled, exit code 137.");
    const page = await visit("unborn");
    await press(panel(page), "Rerun");
    await press(page.getByRole("dialog"), "Rerun it");
    await page.getByRole("status").getByRole("link", { name: "Open the run" }).click();
    await shows(panel(page), /^unborn-r/);

    await visit("", { job: "kube-system/secret" });
    await shows(page, "The namespace kube-system is not among those that this dashboard shows.");
    expect(await page.locator("main").innerText()).not.toContain("deleted");
  });

  test("shows a chain, its holidays and its past, also once the job is gone", async ({ tenant, visit, expect }) => {
    await api.create(calendarPaths(tenant.namespace), {
      apiVersion: "cronward.dev/v1",
      kind: "Calendar",
      metadata: { name: "holidays" },
      spec: { days: [{ date: dateIn(3), name: "Founders' Day" }] },
    });
    // Weekly, so that no tick falls into the test, and the holiday's run has a free day to move to.
    const schedule = `0 12 * * ${new Date(dateIn(3)).getUTCDay()}`;
    const terms = { except: [{ calendar: "holidays" }], whenExcepted: "NextDay" };
    const keep = { verdicts: 1, successes: 0, failures: 0 };
    const script = 'echo "Extracted for $CRONWARD_SCHEDULED_TIME"';
    await tenant.create("extract", { schedule, ...busybox(script), ...terms, keep });
    await tenant.create("load", { after: ["extract"], ...busybox("exit 3"), keep });
    const [older, newer] = [dateIn(-11), dateIn(-4)];
    const range = { from: `${older}T00:00:00Z`, to: `${newer}T23:00:00Z` };
    await tenant.annotate("extract", { "cronward.dev/backfill": JSON.stringify(range) });
    await tenant.when("load", ({ status }) => status.runs?.[0].scheduledTime.startsWith(newer));
    await Promise.all([tenant.archived("extract"), tenant.archived("load")]);

    const page = await visit("extract");
    await shows(card(page, "Coming exceptions"), `It falls on ${dateIn(3)} (Founders' Day)`);
    const times = await card(page, "Coming exceptions")
      .locator("time")
      .evaluateAll((all) => all.map((time) => time.dateTime));
    expect(times).toEqual([`${dateIn(3)}T12:00:00Z`, `${dateIn(4)}T12:00:00Z`]);

    await page.getByRole("link", { name: /: no verdict yet$/ }).focus();
    await page.keyboard.press("Home");
    expect(await page.locator(":focus").getAttribute("aria-label")).toMatch(/: 1 succeeded, longest /);
    await page.keyboard.press("Enter");
    expect(new URL(page.url()).searchParams.get("day")).toBe(older);
    await card(page, /^The runs of/)
      .getByRole("link", { name: /^Open/ })
      .click();
    await shows(panel(page), `Extracted for ${older}T12:00:00Z`);
    const run = new URL(page.url()).searchParams.get("run");
    await shows(card(page, /^Chain/), "1 succeeded, 1 failed.");
    await shows(page, "Durations over time");
    await expectUsable(page, "job-chain");
    await press(panel(page), "Rerun");
    await shows(page.getByRole("dialog"), /That occurrence has succeeded/);
    await shows(page.getByRole("dialog"), "that have not succeeded for that time: load.");
    await page.keyboard.press("Escape");
    await card(page, /^Chain/)
      .getByRole("link", { name: "load" })
      .click();
    await shows(panel(page), "The job exited with code 3.");
    expect(await panel(page).locator("time").first().getAttribute("datetime")).toBe(`${older}T12:00:00Z`);

    await tenant.remove("scheduledJobs", "extract");
    await visit("extract", { run });
    await shows(page, `There is no job ${tenant.namespace}/extract any more. This is from the archive.`);
    await shows(panel(page), `Extracted for ${older}T12:00:00Z`);
    await page
      .getByRole("link", { name: /: 1 succeeded/ })
      .first()
      .waitFor();
    await expectUsable(page, "job-deleted");
  });
});

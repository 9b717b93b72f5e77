// The chart's dashboard, behind an ingress that spreads the requests over its two replicas, with a real OpenID provider.
import type { Page } from "playwright-core";
import { describe } from "vitest";
import { CSRF_HEADER } from "../../dashboard/views.js";
import { DASHBOARD_URL, HAS_ACTIONS, PREFIX } from "../harness/dashboard.js";
import { api, paths, until } from "../support/api.js";
import { awaitMails } from "../support/mailpit.js";
import { expectUsable, shows } from "../support/pages.js";
import { grant, LIST_JOBS, READ_LOGS } from "../support/rights.js";
import { logIn, SERVER_PODS } from "../support/shared-dashboard.js";
import { test } from "../support/shared-pages.js";
import { busybox, closeTenant, NOT_DUE, openTenant } from "../support/tenant.js";

const PATCH_JOBS = { ...LIST_JOBS, verbs: ["patch"] };
const SESSION_COOKIE = "__Host-cronward-session";

const user = (account: string) => ({ kind: "User", name: PREFIX + account });
const rowOf = (page: Page, name: string) => page.getByRole("link", { name });
const failedDayIn = (page: Page) => page.getByRole("group", { name: "Verdicts by day" }).getByLabel("1 failed");
const at = (replica: number) => ({ headers: { "x-replica": replica } });

/** What the replicas have logged of one person. */
async function loggedOf(account: string) {
  const pods = await api.list(paths.pods("cronward"), { labelSelector: SERVER_PODS });
  const logs = await Promise.all(
    pods.map(async ({ metadata }) => (await api.open("GET", paths.pods("cronward", metadata.name, "log"))).toArray()),
  );
  const lines = Buffer.concat(logs.flat()).toString().split("\n");
  return lines.filter((line) => line.includes(PREFIX + account)).map((line) => JSON.parse(line));
}

describe.concurrent("the shared dashboard", () => {
  test("two people see and do what each may, and a right that is taken away takes its jobs off the page", async ({
    site,
    tenant: shop,
    newBrowser,
    expect,
    onTestFinished,
  }) => {
    const billing = await openTenant();
    onTestFinished(() => closeTenant(billing));
    const [ann, bob, team] = [shop.address("ann"), billing.address("bob"), billing.namespace];
    site.accounts.set(bob, { claims: { groups: [team, "system:masters"] } });
    const failing = { schedule: NOT_DUE, ...busybox("echo the stock is $((6 * 7)); exit 3") };
    await Promise.all([
      grant(shop.namespace, user(ann), LIST_JOBS, READ_LOGS, PATCH_JOBS),
      grant(billing.namespace, { kind: "Group", name: PREFIX + team }, LIST_JOBS),
      shop.create("stock", { ...failing, email: [ann] }),
      billing.create("invoices", failing),
      billing.create("reminders", { schedule: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`, ...busybox("true") }),
    ]);
    await Promise.all([shop.trigger("stock"), billing.trigger("invoices")]);
    const [[stock], [invoices]] = await Promise.all([shop.runs("stock"), billing.runs("invoices")]);
    await Promise.all([shop.archived("stock"), billing.archived("invoices")]);

    // A failure's mail leads through the login to the run.
    const [mail] = await awaitMails(ann);
    const link = mail.Text.split(/\s/).find((word) => word.startsWith(DASHBOARD_URL));
    const anns = await newBrowser();
    await logIn(anns, ann, link);
    await shows(anns, "the stock is 42");
    expect(Object.fromEntries(new URL(anns.url()).searchParams)).toEqual({
      job: `${shop.namespace}/stock`,
      run: stock.jobName,
      at: stock.scheduledTime,
    });
    expect((await anns.context().cookies(DASHBOARD_URL)).filter(({ name }) => name.includes("cronward"))).toMatchObject(
      [{ name: SESSION_COOKIE, httpOnly: true, secure: true, sameSite: "Lax" }],
    );

    // The archive has the year, and the log of a run whose Job is gone.
    await failedDayIn(anns).waitFor();
    await shop.remove("jobs", stock.jobName);
    await anns.reload();
    await shows(anns, "The log, from the archive");
    await shows(anns, "the stock is 42");

    if (HAS_ACTIONS) {
      await anns.getByRole("button", { name: "Run now" }).click();
      await anns.getByRole("button", { name: "Run it" }).click();
      expect((await shop.runs("stock", 2))[1]).toMatchObject({ trigger: "Manual", by: PREFIX + ann });
      await expect
        .poll(() => loggedOf(ann))
        .toContainEqual(expect.objectContaining({ action: "run", job: `${shop.namespace}/stock` }));
    }

    // Each overview has one person's jobs, also those that come later.
    const bobs = await newBrowser();
    await logIn(bobs, bob);
    await anns.getByRole("link", { name: "Jobs", exact: true }).click();
    await Promise.all([rowOf(anns, "stock").waitFor(), rowOf(bobs, "invoices").waitFor()]);
    await shop.post("prices", { schedule: "manual", ...busybox("true") });
    await billing.post("refunds", { schedule: "manual", ...busybox("true") });
    await Promise.all([rowOf(anns, "prices").waitFor(), rowOf(bobs, "refunds").waitFor()]);
    expect(await anns.content()).not.toContain(billing.namespace);
    expect(await bobs.content()).not.toContain(shop.namespace);
    await anns.getByRole("link", { name: "The day ahead" }).click();
    await shows(anns, "0 runs in the next 24 hours");
    await bobs.getByRole("link", { name: "The day ahead" }).click();
    await shows(bobs, "1 run in the next 24 hours");

    // Bob may see his job and its history, but not its log, and may not act.
    await bobs.goto(`${DASHBOARD_URL}/?job=${billing.namespace}/invoices&run=${invoices.jobName}`);
    await shows(bobs, `You may not get pods/log in ${billing.namespace}`);
    await failedDayIn(bobs).waitFor();
    expect(await bobs.getByRole("button", { name: "Run now" }).count()).toBe(0);
    const asBob = site.newVisitor();
    await asBob.logIn(bob);
    for (const route of ["job", "job/runs", "job/days", "job/run", "log"]) {
      const query = new URLSearchParams({ namespace: shop.namespace, name: "stock", run: stock.jobName });
      expect((await asBob.ask(`/api/${route}?${query}`)).code, route).toBe(403);
    }
    for (const [tenant, name] of [
      [billing, "invoices"],
      [shop, "stock"],
    ] as const) {
      const { namespace, uid } = (await tenant.get(name)).metadata;
      expect((await asBob.post("/api/action", { action: "pause", namespace, name, uid })).code).toBe(403);
      expect((await tenant.get(name)).status.disabled).toBeUndefined();
    }

    await bobs.getByRole("link", { name: "Jobs", exact: true }).click();
    await rowOf(bobs, "invoices").waitFor();
    await api.call("DELETE", `/apis/rbac.authorization.k8s.io/v1/namespaces/${billing.namespace}/rolebindings`);
    await shows(bobs, "There are no jobs that you may see");
    for (const replica of [0, 1]) {
      const job = `/api/job?namespace=${billing.namespace}&name=invoices`;
      await expect.poll(async () => (await asBob.ask(job, at(replica))).code).toBe(403);
    }
  });

  test("signing out ends a copied cookie on each replica, and its streams; no other site can do it", async ({
    site,
    tenant,
    newBrowser,
    expect,
  }) => {
    const cat = tenant.address("cat");
    const page = await newBrowser();
    await logIn(page, cat);
    await shows(page, `You are logged in as ${PREFIX}${cat}`);
    const thief = site.newVisitor();
    const cookies = await page.context().cookies(DASHBOARD_URL);
    thief.cookies.set(SESSION_COOKIE, cookies.find(({ name }) => name === SESSION_COOKIE).value);
    const streams = [await thief.listen(at(0)), await thief.listen(at(1))];

    const other = site.newVisitor();
    await other.logIn(tenant.address("eve"));
    for (const headers of [{}, { [CSRF_HEADER]: (await other.json("/api/session")).csrfToken }]) {
      for (const path of ["/sign-out", "/api/action"]) {
        expect(await thief.ask(path, { method: "POST", headers, body: "{}" })).toMatchObject({
          code: 403,
          body: expect.stringContaining("did not come from this dashboard's page"),
        });
      }
    }
    expect((await thief.ask("/sign-out")).code).toBe(405);
    expect(streams).toMatchObject([{ hasEnded: false }, { hasEnded: false }]);

    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("heading", { name: "You have signed out" }).waitFor();
    await until("the streams to end", () => streams.every(({ hasEnded }) => hasEnded));
    for (const replica of [0, 1]) {
      expect(await thief.ask("/api/day", at(replica))).toMatchObject({ code: 401, body: "You have signed out.\n" });
      expect((await other.ask("/api/day", at(replica))).code).toBe(200);
    }
    await expectUsable(page, "signed-out");
    expect((await loggedOf(cat)).map(({ msg }) => msg).sort()).toEqual(["Logged in", "Signed out"]);

    await page.getByRole("link", { name: "Log in again" }).click();
    await shows(page, `You are logged in as ${PREFIX}${cat}`);
    expect((await thief.ask("/api/day")).code).toBe(401);
  });

  test("a forged or reused callback logs nobody in, and a login that expires leads back to its page", async ({
    site,
    tenant,
    newBrowser,
    expect,
  }) => {
    const [dan, eve] = [tenant.address("dan"), site.newVisitor()];
    const page = await newBrowser();
    // Eve's own callback would make Dan's browser hers.
    const callback = await eve.authorize(tenant.address("eve"));
    for (const forged of [`${DASHBOARD_URL}/callback?code=guess&state=guess`, callback]) {
      expect((await page.goto(forged)).status()).toBe(400);
      await shows(page, "This login was not begun in this browser");
    }
    expect(await page.context().cookies()).toEqual([]);
    await expectUsable(page, "login-failed");

    const eavesdropper = eve.copy();
    expect((await eve.ask(callback, at(0))).code).toBe(303);
    expect(await eve.ask(callback)).toMatchObject({ code: 400, body: expect.stringContaining("used already") });
    expect(await eavesdropper.ask(callback, at(1))).toMatchObject({
      code: 400,
      body: expect.stringContaining("It was used before"),
    });
    expect((await eavesdropper.ask("/api/session")).code).toBe(401);

    const day = `${DASHBOARD_URL}/?view=day`;
    site.accounts.set(dan, { seconds: 15 });
    await logIn(page, dan, day);
    await shows(page, "Your login has expired.");
    site.accounts.delete(dan);
    await page.getByRole("link", { name: "Log in again" }).click();
    await shows(page, `You are logged in as ${PREFIX}${dan}`);
    expect(page.url()).toBe(day);
  });
});

import { expect, test } from "vitest";
import { jobInSight } from "../../../../dashboard/sight.js";
import { updatesFor } from "../../../../dashboard/updates.js";
import { feedOf, jobIn, viewerWith } from "./fixture.js";

const [orders, payroll] = [jobIn("shop", "orders"), jobIn("bank", "payroll")];

function follow(viewer) {
  const { source, feed, change } = feedOf([orders, payroll]);
  const updates = updatesFor(source, feed, viewer);
  const names = (jobs) => jobs.map(({ name }) => name);
  async function next() {
    const { value } = await updates.next();
    return value && { ...value, changed: names(value.changed), removed: names(value.removed) };
  }
  return { feed, change, next };
}

test("a viewer of everything gets all jobs, and then only what changes", async () => {
  const { change, next } = follow(viewerWith("list *"));
  expect(await next()).toMatchObject({ isWhole: true, isPartial: false, changed: ["orders", "payroll"] });
  expect(await next()).toMatchObject({ isWhole: false, changed: [], removed: [] });
  change("MODIFIED", orders);
  change("DELETED", payroll);
  expect(await next()).toMatchObject({ changed: ["orders"], removed: ["payroll"] });
});

test("a tenant hears nothing of another's namespace: no change, no deletion and no pause", async () => {
  const { feed, change, next } = follow(viewerWith("list shop", "list idle"));
  const pauses = ["shop", "idle", "bank"].map((namespace) => ({ level: "namespace", reason: "x", namespace }));
  feed.surroundings.pauses = pauses;
  expect(await next()).toMatchObject({ isPartial: true, changed: ["orders"], pauses: pauses.slice(0, 2) });
  change("ADDED", jobIn("bank", "bonus"));
  change("DELETED", payroll);
  expect(JSON.stringify(await next())).not.toMatch(/bank|bonus|payroll/);
});

test("the cluster's pause and the one watched namespace are kept from someone who may see nothing", async () => {
  const viewer = viewerWith();
  const { feed, next } = follow(viewer);
  feed.surroundings.pauses = [{ level: "cluster", reason: "breach" }];
  feed.watch.namespaces = ["shop"];
  expect(await next()).toMatchObject({ changed: [], pauses: [], scope: undefined });
  viewer.rights = ["list shop"];
  expect(await next()).toMatchObject({
    changed: ["orders"],
    pauses: [{ reason: "breach" }],
    scope: { namespace: "shop" },
  });
});

test("a right that is taken away takes its jobs off the page", async () => {
  const viewer = viewerWith("list *");
  const { next } = follow(viewer);
  await next();
  viewer.rights = ["list shop"];
  expect(await next()).toMatchObject({ changed: [], removed: ["payroll"] });
});

test("while rights cannot be reviewed nothing new is told, and afterwards nothing is lost", async () => {
  const viewer = viewerWith("list *");
  const [{ change, next }, { may }] = [follow(viewer), viewer];
  await next();
  viewer.may = () => Promise.reject(new Error("No answer"));
  change("MODIFIED", orders);
  expect(await next()).toMatchObject({ trouble: { message: "No answer" }, changed: [], removed: [] });
  viewer.may = may;
  expect(await next()).toMatchObject({ trouble: undefined, changed: ["orders"] });
});

test("the stream ends with the login", async () => {
  const viewer = viewerWith("list *");
  const { next } = follow(viewer);
  await next();
  viewer.isLoggedIn = () => false;
  expect(await next()).toBeUndefined();
});

test("only a job that the viewer could see is said to be missing", async () => {
  const { feed } = feedOf([orders, payroll]);
  const find = (namespace, name, rights = "list shop") =>
    jobInSight(feed, viewerWith(rights), { namespace, name }).catch(({ code, message }) => `${code} ${message}`);
  expect(await find("shop", "orders")).toMatchObject({ metadata: { name: "orders" } });
  expect(await find("shop", "nothing")).toMatch(/^404 .*may have been deleted/);
  expect(await find("bank", "payroll")).toMatch(/^403 You may not list/);
  expect(await find("bank", "nothing")).toBe(await find("bank", "payroll"));
  expect(await find("", "payroll")).toMatch(/^400/);
  feed.watch.namespaces = ["shop"];
  expect(await find("bank", "payroll", "list *")).toMatch(/^403 .*not among those that this dashboard shows/);
});

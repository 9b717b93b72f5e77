import { expect, test } from "vitest";
import { lockIdOf } from "../../../../core/cronjob/labels.js";
import { jobIn, viewerWith } from "../serving/fixture.js";
import { pageOver } from "./fixture.js";

const SHARED = { lockName: "ledger", pool: { name: "tenants", size: 1 } };
const waiter = jobIn("shop", "waiter", SHARED, { active: [{ jobName: "waiter-1", waiting: { reason: "Lock" } }] });
const holder = (spec = SHARED) => jobIn("shop", "holder", spec, { active: [{ jobName: "holder-1", admitted: true }] });
const labels = { "cronward.dev/lock": lockIdOf("waiter", waiter.spec), "cronward.dev/pool": "tenants" };

const job = (name: string, { annotations = {}, spec = {}, status = {} } = {}) => ({
  metadata: { name, labels, annotations },
  spec,
  status,
});
const pod = (jobName: string, phase = "Running") => ({
  metadata: { name: `${jobName}-abcde`, labels: { ...labels, "batch.kubernetes.io/job-name": jobName } },
  status: { phase },
});
const atGate = job("waiter-1", { annotations: { "cronward.dev/gate": "waiting" }, spec: { suspend: true } });

function holdersAmong(others, jobs, pods, settings = {}) {
  const list = async (path: string, { labelSelector }) => {
    const [key, value] = labelSelector.split("=");
    return (path.endsWith("/jobs") ? jobs : pods).filter(({ metadata }) => metadata.labels[key] === value);
  };
  return pageOver([waiter, ...others], { client: { list }, ...settings })("job/holders", "waiter");
}
const ofBoth = (...holders: object[]) => ({ lock: holders, pool: holders });

test("a Job holds from its admission to its end", async () => {
  const ended = job("holder-0", { status: { conditions: [{ type: "Failed", status: "True" }] } });
  expect(await holdersAmong([holder()], [atGate, ended, job("holder-1")], [pod("holder-0", "Failed")])).toEqual(
    ofBoth({ name: "holder", jobName: "holder-1" }),
  );
});

test("a run keeps the lock and the slot that it started with", async () => {
  expect(await holdersAmong([holder({ lockName: "other" })], [job("holder-1")], [pod("holder-1")])).toEqual(
    ofBoth({ name: "holder", jobName: "holder-1", oddity: "Edited" }),
  );
  // Nor does it get the one that its job has joined since.
  expect(await holdersAmong([holder()], [], [])).toEqual(ofBoth());
});

test("the pod of a deleted job holds until it stops, and is named only to whom may see pods", async () => {
  const seenWith = (...rights: string[]) => holdersAmong([], [], [pod("holder-1")], { viewer: viewerWith(...rights) });
  expect(await seenWith("list shop", "logs shop")).toEqual(ofBoth({ jobName: "holder-1", oddity: "Deleted" }));
  expect(await seenWith("list shop")).toEqual(ofBoth({ oddity: "Deleted" }));
});

test("where Jobs cannot be read, the statuses have to do, and the page is told so", async () => {
  const client = { list: () => Promise.reject(new Error("Forbidden")) };
  expect(await holdersAmong([holder()], [], [], { client })).toEqual({
    ...ofBoth({ name: "holder", jobName: "holder-1" }),
    blindSpot: "Forbidden",
  });
});

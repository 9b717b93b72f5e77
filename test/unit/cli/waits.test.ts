import { expect, test } from "vitest";
import { waitsAmong } from "../../../core/waits.js";
import { statusRefusals } from "../../../cli/cluster/refusals.js";
import { scheduledJob } from "../../support/objects.js";

const LOCKED_OUT = { waiting: { reason: "Lock", message: "The lock is held." } };

function withRuns(name: string, spec: object, ...runs: object[]) {
  const active = runs.map((run, index) => ({ jobName: `${name}-${index}`, ...run }));
  return { ...scheduledJob(spec, name), status: { active } };
}

test("a lock's holder is a started run with the same key in the same namespace", () => {
  const waiter = withRuns("waiter", { lockName: "ledger" }, LOCKED_OUT);
  const elsewhere = withRuns("elsewhere", { lockName: "ledger" }, { admitted: true });
  elsewhere.metadata.namespace = "other";
  const jobs = [
    waiter,
    elsewhere,
    withRuns("ledger", {}, { admitted: true }, LOCKED_OUT),
    withRuns("tenanted", { lockName: "ledger", tenant: "acme" }, { admitted: true }),
    withRuns("unlocked", { lockName: "ledger", lock: false }, { admitted: true }),
  ];
  expect(waitsAmong(jobs)(waiter)).toMatchObject([{ jobName: "waiter-0", heldBy: ["ledger-0"] }]);
  expect(waitsAmong(jobs)(jobs[2])).toMatchObject([{ jobName: "ledger-1", heldBy: ["ledger-0"] }]);
  expect(waitsAmong([waiter])(waiter)).toMatchObject([{ reason: "Lock", heldBy: undefined }]);
});

test("of several refusals of one status, the newest is told, in whatever order they are listed", async () => {
  const metadata = { uid: "1", resourceVersion: "7" };
  const events = [2, 3, 1].map((second) => ({
    involvedObject: metadata,
    message: `${second}`,
    lastTimestamp: `2027-06-01T12:00:0${second}Z`,
  }));
  const refusalOf = await statusRefusals({ client: { list: async () => events } }, "shop");
  expect(refusalOf({ metadata })).toBe("3");
});

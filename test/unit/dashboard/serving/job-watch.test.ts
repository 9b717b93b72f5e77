import { PassThrough, Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { HOUR, MINUTE } from "../../../../core/time.js";
import { JobWatch } from "../../../../dashboard/job-watch.js";
import { ApiError } from "../../../../kube/api-error.js";
import { NOON } from "../../../support/objects.js";
import { jobIn } from "./fixture.js";

/** The API server says that it is noon, and refuses the namespace `bank`. */
function start(localTime: number, namespaces = []) {
  vi.useFakeTimers({ now: localTime, toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const watches = [];
  const client = {
    async *pages(path) {
      if (path.includes("/bank/")) throw new ApiError(403, "forbidden");
      yield {
        metadata: { resourceVersion: "1" },
        items: [jobIn("shop", "orders", { payload: "bulky", lockName: "stock" })],
      };
    },
    async open(_method, path, { signal }) {
      if (path === "/version")
        return Object.assign(Readable.from(["{}"]), { headers: { date: new Date(NOON).toUTCString() } });
      const events = new PassThrough();
      signal.addEventListener("abort", () => events.end());
      watches.push(events);
      return events;
    },
  };
  const troubles = [];
  const watch = new JobWatch({ client, namespaces, explain: ({ message }) => message }, () =>
    troubles.push(watch.state().trouble),
  );
  void watch.run();
  return { watch, watches, troubles };
}

test("goes by the API server's clock where this machine's is wrong", async () => {
  const { watch } = start(NOON + 10 * MINUTE);
  await expect.poll(() => Math.floor(watch.now() / MINUTE) * MINUTE).toBe(NOON);
});

test("shows the namespaces that it may watch, beside the refusal of another", async () => {
  const { watch } = start(NOON, ["shop", "bank"]);
  await expect.poll(() => watch.state()).toMatchObject({ isLoaded: true, trouble: { kind: "refused" } });
  expect(watch.jobsIn("shop")).toHaveLength(1);
});

test("watches anew after the machine has slept, and meanwhile says that it is behind", async () => {
  const { watch, watches, troubles } = start(NOON);
  await expect.poll(() => watches.length).toBe(1);
  vi.setSystemTime(NOON + HOUR);
  await expect.poll(() => watches.length, { timeout: 30_000 }).toBe(2);
  expect(troubles).toContainEqual(expect.objectContaining({ message: "This machine has been asleep." }));
  expect(watch.state().trouble).toBeUndefined();
});

test("keeps nothing of what a pod runs", async () => {
  const { watch } = start(NOON);
  await expect.poll(() => watch.jobsIn("shop")).toMatchObject([{ spec: { lockName: "stock" } }]);
  expect(JSON.stringify(watch.jobs.all())).not.toMatch(/bulky|command/);
});

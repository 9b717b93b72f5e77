import { expect, test } from "vitest";
import { defineJob, register, runJob } from "../../../runner/api/index.js";
import { optionsOf } from "../../../runner/api/options.js";

const sync = defineJob<{ warehouse: string }>({
  name: "sync",
  configure: (job) => job.cron("0 8 * * *").everyHalfHour().lock().email("a@example.com").retries(1),
  execute({ logger, payload, tenant, setResultCode }) {
    logger.info(payload.warehouse, { tenant });
    setResultCode(3);
  },
});

test("records only what the job sets, with a line for each schedule", () => {
  expect(optionsOf(sync)).toEqual({
    schedule: "0 8 * * *\neveryHalfHour",
    lock: true,
    email: ["a@example.com"],
    retries: 1,
  });
});

test("a registration's options replace the job's, and leave the rest", () => {
  const north = register(sync, { tenant: "north", configure: (job) => job.everyHour().lock(false) });
  expect(optionsOf(north)).toMatchObject({ schedule: "everyHour", lock: false, tenant: "north", retries: 1 });
});

test("runJob returns the result and the log, with the registered inputs as defaults", async () => {
  const north = register(sync, { payload: { warehouse: "north" }, tenant: "a" });
  expect(await runJob(north, { tenant: "b" })).toEqual({
    resultCode: 3,
    log: [{ level: "info", message: "north", fields: { tenant: "b" } }],
  });
});

test("runJob returns what the job threw", async () => {
  expect(await runJob(sync)).toEqual({ resultCode: 1, error: expect.any(TypeError), log: [] });
});

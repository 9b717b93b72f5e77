import { expect, test } from "vitest";
import { defineCalendar, defineJob, register, runJob } from "../../../runner/api/index.js";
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

const RUNBOOK = "https://wiki.example.com/sync";
const configured = (configure) => ({ name: "sync", configure, execute() {} });

test.for([
  [(job) => job.runbook(RUNBOOK).alerts({ afterFailures: 2 }), { runbook: RUNBOOK, afterFailures: 2 }],
  [(job) => job.alerts(Object.freeze({ afterFailures: 2 })).runbook(RUNBOOK), { runbook: RUNBOOK, afterFailures: 2 }],
  [(job) => job.slowFactor(2).alerts({ slowFactor: 3 }), { slowFactor: 3 }],
  [(job) => job.alerts({ slowFactor: 3 }).slowFactor(2), { slowFactor: 2 }],
  [(job) => job.noSuccessForSeconds(60).slowAfterSeconds(9), { noSuccessForSeconds: 60, slowAfterSeconds: 9 }],
  [(job) => job.alerts({ afterFailures: 2 }).alerts({ onRecovery: true }), { onRecovery: true }],
  [(job) => job.everyHour(), undefined],
])("the methods for alerts combine, case %#", ([configure, alerts]) => {
  expect(optionsOf(configured(configure)).alerts).toEqual(alerts);
});

test("a registration adds a field to its job's alerts, and its own alerts replace only those", () => {
  const job = configured((job) => job.alerts({ afterFailures: 2 }).runbook(RUNBOOK));
  const alertsWith = (configure) => optionsOf(register(job, { configure })).alerts;
  expect(alertsWith((job) => job.slowFactor(2))).toEqual({ afterFailures: 2, runbook: RUNBOOK, slowFactor: 2 });
  expect(alertsWith((job) => job.alerts({ onRecovery: true }))).toEqual({ onRecovery: true, runbook: RUNBOOK });
});

test("parents and Calendars go by their names in Kubernetes, and lists add up", () => {
  const holidays = defineCalendar({ name: "bank_holidays", days: [] });
  const step = configured((job) =>
    job
      .after("load_a")
      .after([{ name: "load_b" }])
      .skipExitCodes(3)
      .skipExitCodes([4]),
  );
  expect(optionsOf(step)).toEqual({ after: ["load-a", "load-b"], skipExitCodes: [3, 4] });
  const head = configured((job) =>
    job
      .except({ calendar: holidays })
      .except([{ calendar: "a_b" }, { date: "2027-01-01" }])
      .notBefore("2027-01-01")
      .notAfter(new Date("2027-03-31T12:00Z")),
  );
  expect(optionsOf(head)).toEqual({
    except: [{ calendar: "bank-holidays" }, { calendar: "a-b" }, { date: "2027-01-01" }],
    notBefore: "2027-01-01",
    notAfter: "2027-03-31T12:00:00Z",
  });
});

test("a Date that is no time is left for the checks, which name the field", () => {
  expect(optionsOf(configured((job) => job.notAfter(new Date("soon"))))).toEqual({ notAfter: "Invalid Date" });
});

test("in a registration, after and a schedule take each other's place", () => {
  const step = register(
    configured((job) => job.everyHour()),
    { configure: (job) => job.after("a").runIf("Failed") },
  );
  expect(optionsOf(step)).toEqual({ after: ["a"], runIf: "Failed" });
  expect(optionsOf(register(step, { configure: (job) => job.everyMinute() }))).toEqual({ schedule: "everyMinute" });
});

test("runJob returns the reason of a job that declined", async () => {
  const idle = { ...sync, execute: ({ skip }) => skip("idle") };
  expect(await runJob(idle)).toEqual({ resultCode: 0, declined: "idle", log: [] });
});

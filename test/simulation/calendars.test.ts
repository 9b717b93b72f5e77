// Each story begins on Tuesday, 1 June 2027, at 12:00:40 UTC.
import { expect, test } from "vitest";
import { play, type Scenario } from "./scenario.js";
import { READERS } from "./world/user.js";

const [HOUR, DAY] = [3600, 86_400];
const at = (day: number, clock = "13:00") => `2027-06-${String(day).padStart(2, "0")}T${clock}:00Z`;
const cronJob = (simulation: Scenario) => simulation.list("cronjobs")[0].spec;
const verdicts = (simulation: Scenario) =>
  (simulation.status("a").runs ?? [])
    .map(({ scheduledTime, verdict, reason, movedFrom }) =>
      [scheduledTime, verdict, reason, movedFrom].filter(Boolean).join(" "),
    )
    .reverse();
const CLOSED = [{ calendar: "closed" }];
const FAR = "2030-01-01";

test.for(["None", "All"])("with catchUp: %s, an excepted minute is skipped within seconds", async (catchUp) => {
  const simulation = await play(["create", "a", { catchUp, except: [{ during: "2,3 * * * *" }] }], ["wait", 90]);
  expect(simulation.status("a")).toMatchObject({ nextRunTime: at(1, "12:04"), pinned: true });
  expect(simulation.runs("a", "Skipped")).toMatchObject([
    { reason: "Excepted", message: 'It falls during "2,3 * * * *", which is excepted.' },
  ]);
  await simulation.play(["wait", 180]);
  expect(simulation.starts).toEqual([at(1, "12:01"), at(1, "12:04"), at(1, "12:05")]);
  expect(simulation.mailTo(READERS.failures)).toEqual([]);
});

test("the CronJob is native until seven days before a holiday, which its verdict names", async () => {
  const simulation = await play(
    ["calendar", "closed", [{ date: "2027-06-09", name: "Founders' Day" }, FAR]],
    ["create", "a", { schedule: "0 13 * * *", except: CLOSED }],
    ["wait", DAY],
  );
  expect(cronJob(simulation).schedule).toBe("0 13 * * *");
  await simulation.play(["wait", 2 * HOUR]);
  expect(cronJob(simulation).schedule).toBe("0 13 3 6 *");
  await simulation.play(["wait", 8 * DAY]);
  expect(cronJob(simulation).schedule).toBe("0 13 * * *");
  expect(simulation.starts).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 10].map((day) => at(day)));
  expect(simulation.runs("a", "Skipped")).toMatchObject([
    { message: "It falls on 2027-06-09 (Founders' Day), a day of the Calendar closed." },
  ]);
});

test("an occurrence that ran a day early does not run again when its holiday is taken back", async () => {
  const simulation = await play(
    ["calendar", "closed", ["2027-06-02", FAR]],
    ["create", "a", { schedule: "0 13 2 * *", except: CLOSED, whenExcepted: "PreviousDay" }],
    ["wait", 2 * HOUR],
    ["edit", "a", { except: null, whenExcepted: null }],
    ["wait", DAY],
  );
  expect(verdicts(simulation)).toEqual([`${at(1)} Succeeded ${at(2)}`]);
  expect(simulation.status("a").ledger.moves).toBeUndefined();
  expect(cronJob(simulation).schedule).toBe("0 13 2 * *");
});

test("a moved occurrence moves on if its new day is excepted, and survives a restart", async () => {
  const simulation = await play(
    ["calendar", "closed", ["2027-06-01", FAR]],
    ["create", "a", { schedule: "0 13 1 * *", except: CLOSED, whenExcepted: "NextDay" }],
    ["wait", 2 * HOUR],
    ["calendar", "closed", ["2027-06-02", FAR]],
    ["crash", 60],
    ["wait", 120],
  );
  expect(simulation.status("a").nextRunTime).toBe(at(3));
  await simulation.play(["wait", 2 * DAY]);
  expect(verdicts(simulation)).toEqual([`${at(3)} Succeeded ${at(1)}`]);
});

test.for([
  ["PreviousDay", "2027-06-02", FAR, 1],
  ["NextDay", "2027-06-01", "2027-06-02", 2],
] as const)(
  "%s: an edit that comes too late to stop the pin causes no second run",
  async ([whenExcepted, first, second, day]) => {
    const simulation = await play(
      ["calendar", "closed", [first, FAR]],
      ["create", "a", { schedule: `0 13 ${first.at(-1)} * *`, except: CLOSED, whenExcepted }],
      ["to", at(day, "12:59")],
      ["toMinute", -1],
      ["splitSync", "a", 0, 4],
      ["slow", 1500, 2],
      ["calendar", "closed", [second, FAR]],
      ["wait", DAY + HOUR],
    );
    expect(verdicts(simulation)).toEqual([`${at(day)} Succeeded ${first}T13:00:00Z`]);
  },
);

test("while its Calendar is missing, a job is not Ready, misses its occurrences and never catches them up", async () => {
  const simulation = await play(["create", "a", { except: CLOSED, catchUp: "All" }], ["wait", 90]);
  expect(simulation.condition("a")).toMatchObject({ status: "False", reason: "CalendarMissing" });
  expect(cronJob(simulation).suspend).toBe(true);
  expect(simulation.mailTo(READERS.failures)[0]).toMatchObject({ run: { reason: "CalendarMissing" } });
  await simulation.play(["calendar", "closed", [FAR], "sharedCalendars"], ["wait", 60]);
  expect(simulation.starts).toEqual([at(1, "12:03")]);
  expect(simulation.runs("a", "Missed")).toMatchObject([{ count: 2 }]);
});

test("a job runs only within its bounds, then has Ended, and is not alerted for a lack of success", async () => {
  const bounds = { notBefore: at(1, "12:10"), notAfter: at(1, "12:11") };
  const simulation = await play(["create", "a", { ...bounds, alerts: { noSuccessForSeconds: 120 } }], ["wait", 1200]);
  expect(verdicts(simulation)).toEqual([`${at(1, "12:10")} Succeeded`, `${at(1, "12:11")} Succeeded`]);
  expect(simulation.status("a").state).toBe("Ended");
  expect(cronJob(simulation).suspend).toBe(true);
  expect(simulation.mailTo(READERS.failures)).toEqual([]);
});

test.for([19, 20])("an edit of exceptions after %d s costs no occurrence that is due", async (seconds) => {
  const simulation = await play(
    ["create", "a"],
    ["wait", seconds],
    ["edit", "a", { except: [{ date: "2027-06-03" }] }],
    ["wait", 60],
    ["edit", "a", { except: null }],
    ["wait", 80],
  );
  expect(simulation.starts).toEqual([at(1, "12:01"), at(1, "12:02"), at(1, "12:03")]);
});

test("what is excepted in a pause, or while it waits, is not caught up", async () => {
  const simulation = await play(
    ["create", "a", { catchUp: "All", except: [{ during: "2 * * * *" }] }],
    ["wait", 1],
    ["disable"],
    ["wait", 240],
    ["pods", "a", "succeed", 10],
    ["enable"],
    ["wait", 8],
    ["edit", "a", { except: [{ during: "4 * * * *" }] }],
    ["wait", 60],
  );
  expect(simulation.starts).toEqual([at(1, "12:01"), at(1, "12:03"), at(1, "12:05")]);
});

test.for(["None", "All"])("with catchUp: %s, a long outage never runs a moved occurrence twice", async (catchUp) => {
  const spec = { schedule: "0 13 9 * *", except: [{ date: "2027-06-09" }], whenExcepted: "NextDay", catchUp };
  const simulation = await play(["create", "a", spec], ["wait", 30], ["crash", 8.5 * DAY], ["wait", 10 * DAY]);
  expect(verdicts(simulation)).toEqual([catchUp === "None" ? `${at(9)} Succeeded` : `${at(10)} Succeeded ${at(9)}`]);
});

test("a backfill of Monday skips and moves as the schedule does", async () => {
  const except = [{ during: "* * * * SAT,SUN" }, { during: "* 15 * * MON" }];
  const simulation = await play(
    ["create", "a", { schedule: "0 13 * * SAT\n0 14,15 * * MON", except, whenExcepted: "NextDay" }],
    ["wait", 1],
    ["backfill", "a", 6 * 60],
    ["wait", 60],
  );
  expect(verdicts(simulation)).toEqual([
    "2027-05-31T13:00:00Z Succeeded 2027-05-29T13:00:00Z",
    "2027-05-31T14:00:00Z Succeeded",
  ]);
});

test("the end of a Calendar is announced once for each last day", async () => {
  const simulation = await play(
    ["calendar", "closed", ["2027-07-02"]],
    ["create", "a", { schedule: "0 0 1 1 *", except: CLOSED }],
    ["wait", 11 * HOUR],
  );
  expect(simulation.mailTo(READERS.failures)).toEqual([]);
  await simulation.play(["wait", 2 * HOUR], ["calendar", "closed", ["2027-06-20", "2027-07-02"]], ["wait", 60]);
  expect(simulation.mailTo(READERS.failures)).toMatchObject([{ notice: "CalendarEnding" }]);
  await simulation.play(["calendar", "closed", ["2027-06-20"]], ["wait", 60]);
  expect(simulation.mailTo(READERS.failures)).toHaveLength(2);
});

test("a Calendar that leaves no occurrence is obeyed all the same", async () => {
  const simulation = await play(
    ["calendar", "closed", [FAR]],
    ["create", "a", { except: CLOSED }],
    ["wait", 5],
    ["calendar", "closed", [{ date: "2027-01-01", to: "2099-01-01" }]],
    ["wait", 60],
  );
  expect(simulation.condition("a").message).toMatch(/^spec.except: it leaves no occurrence/);
  expect(verdicts(simulation)).toEqual([`${at(1, "12:01")} Skipped Excepted`]);
});

test("a tick that becomes excepted while its Job is refused gets no Job afterwards", async () => {
  const simulation = await play(
    ["calendar", "closed", [FAR]],
    ["create", "a", { schedule: "1 12 * * *", except: CLOSED }],
    ["refuse", "create jobs", "quota", 60],
    ["toMinute", 10],
    ["calendar", "closed", ["2027-06-01", FAR]],
    ["wait", 200],
  );
  expect(simulation.starts).toEqual([]);
  // It was the quota that kept it from running while it was still due.
  expect(simulation.runs("a", "Missed")).toMatchObject([{ message: expect.stringContaining("quota") }]);
});

test("an occurrence that moves back to where an earlier one had moved forward is Coalesced", async () => {
  const except = [{ date: "2027-06-01" }, { date: "2027-06-03" }];
  const simulation = await play(
    ["create", "a", { schedule: "0 13 * * TUE,THU", except, whenExcepted: "NextDay" }],
    ["wait", 2 * HOUR],
    ["edit", "a", { whenExcepted: "PreviousDay" }],
    ["wait", 2 * DAY],
  );
  expect(verdicts(simulation)).toEqual([`${at(2)} Succeeded ${at(1)}`, `${at(3)} Skipped Coalesced`]);
});

test("an occurrence that could not move can be rerun, also after a backfill has moved it", async () => {
  const spec = { schedule: "1 12 1 * *", except: [{ date: "2027-06-01" }], whenExcepted: "PreviousDay" };
  const simulation = await play(["create", "a", spec], ["wait", 40], ["backfill", "a", 3], ["wait", 20]);
  expect(simulation.runs("a", "Succeeded")).toMatchObject([{ trigger: "Backfill", movedFrom: at(1, "12:01") }]);
  await simulation.play(["rerun", "a", "plain"], ["wait", 20]);
  expect(simulation.runs("a", "Succeeded")[0]).toMatchObject({ trigger: "Rerun", scheduledTime: at(1, "12:01") });
});

test("a job that is given parents shows the run that it had moved as its next", async () => {
  const simulation = await play(
    ["create", "head", { schedule: "manual" }],
    ["create", "a", { schedule: "1 12 1 * *", except: [{ date: "2027-06-01" }], whenExcepted: "NextDay" }],
    ["wait", 60],
    ["edit", "a", { schedule: null, except: null, whenExcepted: null, after: ["head"] }],
    ["wait", 5],
  );
  expect(simulation.status("a").nextRunTime).toBe(at(2, "12:01"));
  expect(await simulation.finish()).toEqual([]);
  expect(verdicts(simulation)).toEqual([`${at(2, "12:01")} Succeeded ${at(1, "12:01")}`]);
});

import { expect, test } from "vitest";
import { calendarMissing, notMoved } from "../../../core/policy/agenda/outcomes.js";
import { replaced } from "../../../core/policy/outcomes.js";
import { poolFull } from "../../../core/policy/pool.js";
import { composeMessage } from "../../../notify/message.js";
import { failedRun, reportOf } from "./report.js";

const { scheduledTime, trigger } = failedRun;
const prospects = { now: 0, owner: "cleanup", mayStop: false, mayRerun: true };
const messageOf = (run, notice?) =>
  composeMessage({
    ...reportOf({ run: { scheduledTime, trigger, ...run }, notice }),
    timeZone: "Asia/Tokyo",
    prospects,
  });

test.for([
  [notMoved("on 2026-03-01", "notFound"), "it is excepted, and could not be moved", "although its time is excepted"],
  [calendarMissing("There is none."), "a Calendar is missing", "once you know that its day is not excepted"],
  [{ verdict: "Missed", reason: "ChainBroken", message: "It could not run." }, "chain is broken", "chain is whole"],
  [poolFull("tenants"), "The pool tenants had no free slot", "when the pool has a free slot"],
  [replaced("2026-03-01T04:00:00Z"), "the run of 2026-03-01T13:00:00+09:00", "unless the run that replaced it"],
])("$0.reason has its cause in the subject, and a caveat to its rerun", ([outcome, cause, caveat]) => {
  const message = messageOf(outcome);
  expect(message.cause).toContain(cause);
  expect(message.commands.cronward.find(({ line }) => line.includes("rerun")).purpose).toContain(caveat);
});

test("a moved run names its first time", () => {
  expect(messageOf({ ...failedRun, movedFrom: "2026-02-28T03:00:00Z" }).facts).toContainEqual({
    label: "Moved from",
    value: "2026-02-28T12:00:00+09:00",
  });
});

test("a Calendar's end is told with no run, and nothing to rerun or silence", () => {
  const { title, cause, facts, commands } = messageOf(
    { message: "The Calendar holidays ends soon." },
    "CalendarEnding",
  );
  expect([title, cause]).toEqual(["shop/cleanup: CalendarEnding", "The Calendar holidays ends soon"]);
  expect(facts.map(({ label }) => label)).toEqual(["Cause"]);
  expect([...commands.cronward, ...commands.kubectl].map(({ line }) => line)).toEqual([
    "cronward describe cleanup -n shop",
    "kubectl -n shop describe scheduledjob cleanup",
    "kubectl -n shop get calendars.cronward.dev",
  ]);
});

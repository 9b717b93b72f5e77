// Two races between an edit and the CronJob controller, each of which needs its steps to the tenth of a second.
import { expect, test } from "vitest";
import { play } from "./scenario.js";

// The edit makes the controller's status write fail. By the new deadline the tick is too old to be tried again, so
// the controller never lists its Job, and Forbid does not see it.
test.for([0, 11])("a Job made as its deadline is shortened, and seen %i s later, runs alone", async (lagSeconds) => {
  const simulation = await play(
    ["create", "a", { startingDeadlineSeconds: 300 }],
    ["pods", "a", "succeed", 150],
    ["wait", 1],
    ["stall", "cronjob-controller", 69],
    ["splitSync", "a", 0.5, 0],
    ["wait", 69.1],
    ["edit", "a", { startingDeadlineSeconds: 30 }],
    ["lag", "jobs", lagSeconds],
    ["wait", 30],
  );
  expect(simulation.starts[0]).toBe("2027-06-01T12:01:00Z");
  expect(await simulation.finish()).toEqual([]);
});

// The tick is older than the CronJob, so the operator sets lastScheduleTime just before it, to have it fired. It must
// not also skip it for the edit, since the new schedule has that tick too.
test("a tick that predates its CronJob gets one verdict when the schedule is edited in the same second", async () => {
  const simulation = await play(
    ["wait", 1],
    ["crash", 79],
    ["create", "a", { schedule: "*/2 * * * *", startingDeadlineSeconds: 30 }],
    ["wait", 79],
    ["stall", "cronjob-controller", 25],
    ["until", "create cronjobs"],
    ["edit", "a", { schedule: "* * * * *" }],
    ["wait", 40],
  );
  expect(await simulation.finish()).toEqual([]);
});

import { describe, expect, it } from "vitest";
import { OUTBOX_LIMIT } from "../../../core/policy/outbox.js";
import { formatTime } from "../../../core/time.js";
import { addRerun } from "../../../local/rules/requests.js";
import { mayOweWarning } from "../../../local/rules/warnings.js";
import { annotated, at, jobOf, Machine } from "./machine.js";

const ONCALL = { emailOnFailure: ["oncall@example.com"] };

function runAll(machine: Machine, verdicts: string[], minutes = verdicts.map((_, index) => index)) {
  verdicts.forEach((verdict, index) => machine.finish(at(minutes[index]), machine.tick(at(minutes[index])), verdict));
}

it("alerts after so many failures, so often, and tells of the recovery", () => {
  const machine = new Machine([
    jobOf({ ...ONCALL, alerts: { afterFailures: 2, repeatSeconds: 120, onRecovery: true } }),
  ]);
  runAll(machine, ["Failed", "Succeeded", "Failed", "Failed", "Failed", "Failed", "Succeeded", "Succeeded"]);
  expect(machine.owed).toEqual([
    "oncall@example.com: Failed at 03",
    "oncall@example.com: Failed at 05",
    "oncall@example.com: Recovered at 06",
  ]);
});

it("is not silenced by an alert from when the clock was ahead", () => {
  const machine = new Machine([jobOf({ ...ONCALL, alerts: { repeatSeconds: 600 } })]);
  runAll(machine, ["Succeeded", "Failed", "Failed"], [0, 100_000, 7]);
  expect(machine.owed.at(-1)).toBe("oncall@example.com: Failed at 07");
});

it("warns once of a run that has blocked later ones for too long", () => {
  const machine = new Machine([jobOf({ ...ONCALL, alerts: { overrunAfterSeconds: 90 } })]);
  for (const minute of [0, 1, 2]) machine.tick(at(minute));
  expect([machine.owed, machine.wakeTime]).toEqual([[], at(2.5)]);
  for (const minute of [2.5, 3, 4]) machine.tick(at(minute));
  expect(machine.owed).toEqual(["oncall@example.com: Overrun at 01"]);
});

it("tells each channel what it hears", () => {
  const machine = new Machine([jobOf({ alerts: { channels: ["ops", "monitor", "unknown"] } })]);
  machine.channels = { ops: "alerts", monitor: "heartbeat" };
  runAll(machine, ["Succeeded", "Failed"]);
  expect(machine.owed).toEqual(["monitor: Succeeded at 00", "ops: Failed at 01", "monitor: Failed at 01"]);
});

it("folds what a full outbox cannot take into a digest", () => {
  const machine = new Machine([jobOf(ONCALL)]);
  runAll(machine, Array(OUTBOX_LIMIT + 4).fill("Failed"));
  const { notifications } = machine.state.jobs.sync.outbox;
  expect([notifications.length, notifications.at(-1).digest.verdicts]).toEqual([OUTBOX_LIMIT, { Failed: 5 }]);
});

it("tells of a run whose job has left the file", () => {
  const machine = new Machine([jobOf(ONCALL)]);
  const starts = machine.tick(at(0));
  machine.jobs = [];
  machine.finish(at(1), starts, "Failed");
  expect(machine.owed).toEqual(["oncall@example.com: Failed at 00"]);
});

it("resolves an incident, also by a rerun from a shell that lacks the channel", () => {
  const machine = new Machine([jobOf({ alerts: { channels: ["pager"] } })]);
  machine.channels = { pager: "incidents" };
  runAll(machine, ["Succeeded", "Failed"]);
  machine.channels = {};
  addRerun(machine.state, machine.jobs[0], at(1.5), {});
  machine.finish(
    at(1.5),
    machine.change(at(1.5), (books) => books.start(1, "me")),
  );
  machine.channels = { pager: "incidents" };
  runAll(machine, ["Succeeded"], [2]);
  expect(machine.owed).toEqual(["pager: Failed at 01", "pager: Succeeded at 01"]);
});

it("takes the streak from the history of an earlier release", () => {
  const machine = new Machine([jobOf(ONCALL)]);
  runAll(machine, ["Succeeded", "Failed", "Failed"]);
  machine.state.jobs.sync.streak = undefined;
  runAll(machine, ["Failed"], [3]);
  const { standing } = machine.state.jobs.sync.outbox.notifications.at(-1);
  expect(standing).toEqual({ consecutiveFailures: 3, lastSuccessTime: formatTime(at(0)) });
});

describe("a slow run", () => {
  it.each([
    [{ slowAfterSeconds: 90 }, 61.5],
    [{ slowFactor: 2.5 }, 65],
  ])("is warned of once with %o", (alerts, minute) => {
    const machine = new Machine([jobOf({ ...ONCALL, schedule: "0 * * * *", alerts })]);
    const first = machine.tick(at(0));
    machine.finish(at(2), first);
    machine.tick(at(60));
    expect([machine.owed, machine.wakeTime]).toEqual([[], at(minute)]);
    for (const later of [minute, 70]) machine.tick(at(later));
    expect([machine.owed, machine.wakeTime]).toEqual([["oncall@example.com: Slow at 00"], Infinity]);
  });

  it("is not warned of while it is being stopped", () => {
    const machine = new Machine([jobOf({ ...ONCALL, alerts: { slowAfterSeconds: 60, overrunAfterSeconds: 1 } })]);
    machine.isStopping = true;
    for (const minute of [0, 1, 2]) machine.tick(at(minute));
    expect(machine.owed).toEqual([]);
  });
});

describe("noSuccessForSeconds", () => {
  const watched = () => new Machine([jobOf({ ...ONCALL, alerts: { noSuccessForSeconds: 150 } })]);

  it("alerts once of a forgotten pause, which it names, and again after the next success", () => {
    const machine = watched();
    machine.drain(at(0));
    machine.marks.pauses.set("sync", [{ since: at(0.5), reason: "audit", by: "ann" }]);
    machine.drain(at(2));
    expect([machine.owed, machine.wakeTime]).toEqual([[], at(2.5)]);
    expect([at(2), at(2.5)].map((now) => mayOweWarning(machine.state, now))).toEqual([false, true]);
    for (const minute of [2.5, 3, 4]) machine.drain(at(minute));
    expect(machine.state.jobs.sync.outbox.notifications).toMatchObject([
      { run: { message: "No run has succeeded for 2m 30s. Scheduling is disabled: audit (by ann)" } },
    ]);
    machine.marks.pauses.clear();
    machine.drain(at(5));
    expect([machine.wakeTime, mayOweWarning(machine.state, at(6))]).toEqual([at(7.5), false]);
  });

  it("counts from now for a record of an earlier release that has no success", () => {
    const machine = watched();
    machine.tick(at(0));
    machine.state.jobs.sync.firstSeenAt = undefined;
    for (const minute of [1, 2]) machine.tick(at(minute));
    expect(machine.wakeTime).toBe(at(3.5));
  });
});

describe("a silence", () => {
  const KEY = "cronward.dev/silenced-until";
  const silenced = (until = formatTime(at(2.5)), options = {}) => {
    const machine = new Machine([jobOf({ ...ONCALL, ...options })]);
    machine.marks.silences.set("sync", { path: "var/silenced-until/sync", since: at(0), until, reason: "" });
    return machine;
  };

  it("holds the alerts, and one says at its end that the job still fails", () => {
    const machine = silenced();
    runAll(machine, ["Failed", "Failed", "Failed"]);
    expect([machine.owed, machine.wakeTime]).toEqual([[], at(2.5)]);
    for (const minute of [2.5, 2.6]) machine.tick(at(minute));
    expect(machine.owed).toEqual(["oncall@example.com: StillFailing at 02"]);
  });

  it.each([
    ["its stated end, however late a scheduler looks in", 2.9, 2.5],
    ["when it was removed, if that is sooner", 2.2, 2.2],
  ])("gives as its end %s", (_, minute, end) => {
    const machine = silenced();
    runAll(machine, ["Failed", "Failed", "Failed"]);
    machine.marks.silences.clear();
    machine.tick(at(minute));
    expect(machine.state.jobs.sync.outbox.notifications).toMatchObject([{ silenceEndTime: formatTime(at(end)) }]);
  });

  it("ends with no word if the job has recovered", () => {
    const machine = silenced();
    runAll(machine, ["Failed", "Failed", "Succeeded"]);
    machine.tick(at(2.5));
    expect(machine.owed).toEqual([]);
  });

  it("ends with one alert if a failure comes just then", () => {
    const machine = silenced();
    runAll(machine, ["Failed", "Failed"]);
    machine.finish(at(2.7), machine.tick(at(2)), "Failed");
    expect(machine.owed).toEqual(["oncall@example.com: Failed at 02"]);
  });

  it("puts a warning off until its end", () => {
    const machine = silenced(undefined, { alerts: { slowAfterSeconds: 10 } });
    for (const minute of [0, 1]) machine.tick(at(minute));
    expect(machine.owed).toEqual([]);
    machine.tick(at(2.5));
    expect(machine.owed).toEqual(["oncall@example.com: Slow at 00"]);
  });

  it("is none if its end is no time", () => {
    const machine = silenced("tomorrow");
    runAll(machine, ["Failed"]);
    expect(machine.owed).toEqual(["oncall@example.com: Failed at 00"]);
    expect(machine.change(at(1), (books) => (books.claimDue(), books.warnings))).toEqual([
      expect.stringMatching(/^sync: var\/silenced-until\/sync: "tomorrow" is no time.* alerts are sent\.$/),
    ]);
  });

  it("can be an annotation, in the job's zone, which holds while the file is not loaded", () => {
    const machine = new Machine([
      annotated(jobOf({ ...ONCALL, timeZone: "Europe/Berlin" }), { [KEY]: "2027-01-04T13:02" }),
    ]);
    const starts = machine.tick(at(0));
    expect(machine.wakeTime).toBe(at(2));
    machine.jobs = [];
    machine.finish(at(1), starts, "Failed");
    expect([machine.owed, mayOweWarning(machine.state, at(2))]).toEqual([[], true]);
  });
});

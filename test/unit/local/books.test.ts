import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY, formatTime, HOUR, MINUTE, SECOND } from "../../../core/time.js";
import { addRequest } from "../../../local/rules/requests.js";
import { addPause } from "../../../local/rules/state.js";
import { at, jobOf, Machine, NOON } from "./machine.js";

describe("the books of local mode", () => {
  it("catch up nothing on a first start", () => {
    expect(new Machine([jobOf({ catchUp: "All" })]).drain(at(0) + SECOND)).toEqual([0]);
    const late = new Machine([jobOf({ startingDeadlineSeconds: 30 })]);
    expect([late.drain(at(0) + 45 * SECOND), late.passed]).toEqual([[], []]);
  });

  it.each([
    ["None", [4], ["3 DeadlinePassed"]],
    ["Latest", [4], ["3 Coalesced"]],
    ["All", [1, 2, 3, 4], []],
  ] as const)("follow catchUp %s after an outage", (catchUp, ran, passed) => {
    const machine = new Machine([jobOf({ catchUp })]);
    machine.drain(at(0));
    expect([machine.drain(at(4)), machine.passed]).toEqual([ran, passed]);
  });

  it.each([
    ["None", [], ["3 SchedulingDisabled"]],
    ["Latest", [3], ["2 Coalesced"]],
    ["All", [1, 2, 3], []],
  ] as const)("follow catchUp %s after a pause", (catchUp, ran, passed) => {
    const machine = new Machine([jobOf({ catchUp })]);
    machine.drain(at(0));
    addPause(machine.state, { from: at(0.5), until: at(3.5) });
    expect([machine.drain(at(3.6)), machine.passed]).toEqual([ran, passed]);
  });

  it.each([
    ["None", [], ["1 LockHeld", "1 LockHeld"]],
    ["Latest", [2], ["1 Coalesced"]],
    ["All", [1, 2], []],
  ] as const)("follow catchUp %s after a held lock", (catchUp, ran, passed) => {
    const machine = new Machine([jobOf({ catchUp })]);
    const slow = machine.tick(at(0));
    expect([...machine.tick(at(1)), ...machine.tick(at(2))]).toEqual([]);
    machine.finish(at(2.5), slow);
    expect([machine.drain(at(2.5)), machine.passed]).toEqual([ran, passed]);
  });

  it.each([
    [5, [60], []],
    [6, [], ["1 DeadlinePassed"]],
  ])("apply the deadline to a run that is %i minutes late", (late, ran, passed) => {
    const machine = new Machine([jobOf({ schedule: "0 * * * *" })]);
    machine.drain(at(0));
    expect([machine.drain(at(60 + late)), machine.passed]).toEqual([ran, passed]);
  });

  it("fold a year's outage into one verdict, and keep the newest 100 for All", () => {
    const machine = new Machine([jobOf({ catchUp: "All" })]);
    machine.drain(at(0));
    machine.tick(at(0) + 365 * DAY, 0);
    expect(machine.passed).toEqual(["525500 DeadlinePassed"]);
    expect(machine.state.jobs.sync?.waiting).toHaveLength(100);
  });

  it("merge occurrences into a run that waits for a worker, which keeps its place", () => {
    const machine = new Machine([jobOf({}, "a"), jobOf({}, "b")]);
    const first = machine.tick(at(0), 1);
    for (let minute = 1; minute <= 9; minute++) machine.tick(at(minute), 0);
    machine.finish(at(9), first);
    expect(machine.tick(at(9), 1)).toMatchObject([{ job: { name: "b" }, run: { scheduledTime: at(9) } }]);
    expect(machine.state.jobs.b?.runs).toMatchObject([{ reason: "Coalesced", count: 9 }]);
  });

  it.each([
    [2, [0], []],
    [30, [], ["1 DeadlinePassed"]],
  ])("account for a waiting run when the next scheduler comes %i minutes later", (later, ran, passed) => {
    const machine = new Machine([jobOf({ schedule: "0 * * * *" })]);
    machine.tick(at(0), 0);
    expect([machine.drain(at(later)), machine.passed]).toEqual([ran, passed]);
  });

  it("never catch up the time that a job was suspended", () => {
    const machine = new Machine([jobOf({ catchUp: "All", suspend: true })]);
    expect([...machine.drain(at(0)), ...machine.drain(at(2))]).toEqual([]);
    machine.jobs = [jobOf({ catchUp: "All" })];
    expect([machine.drain(at(3)), machine.passed]).toEqual([[3], ["1 Suspended", "2 Suspended"]]);
  });

  it("put suspend before the toggle, so that nothing is caught up", () => {
    const machine = new Machine([jobOf({ catchUp: "All", suspend: true })]);
    machine.drain(at(0));
    addPause(machine.state, { from: at(0.5), until: at(2.5) });
    expect([machine.drain(at(2.6)), machine.passed]).toEqual([[], ["1 Suspended", "2 Suspended"]]);
  });

  it("fold the skips that a slow run caused, name it, and put its verdict first", () => {
    const machine = new Machine([jobOf()]);
    const slow = machine.tick(at(0));
    for (const minute of [1, 2, 3]) machine.tick(at(minute));
    machine.finish(at(3.5), slow);
    expect(machine.state.jobs.sync?.runs).toMatchObject([
      { verdict: "Succeeded", scheduledTime: formatTime(at(0)) },
      {
        count: 3,
        firstScheduledTime: formatTime(at(1)),
        scheduledTime: formatTime(at(3)),
        message: "The lock was held by a run of sync.",
      },
    ]);
  });

  it("say where an outage began and ended", () => {
    const machine = new Machine([jobOf()]);
    machine.drain(at(0));
    machine.tick(at(4));
    expect(machine.verdicts.at(-1)).toMatchObject({
      firstScheduledTime: formatTime(at(1)),
      scheduledTime: formatTime(at(3)),
      message: expect.stringContaining("No scheduler"),
    });
  });

  it("do not call a run failed whose result is lost, nor run it again", () => {
    const machine = new Machine([jobOf({ catchUp: "All" })]);
    machine.settle(at(0.5), machine.tick(at(0)), { is: "lost" });
    expect([machine.drain(at(0.5)), machine.verdicts]).toMatchObject([[], [{ verdict: "Unknown", reason: "JobGone" }]]);
  });

  it("start a run again that was stored as started, and never began", () => {
    const machine = new Machine([jobOf({ schedule: "0 * * * *" })]);
    machine.settle(at(1), machine.tick(at(0)), { is: "withdrawn" });
    expect([machine.drain(at(1)), machine.passed]).toEqual([[0], []]);
  });

  it("skip only what fell in a pause within an outage", () => {
    const machine = new Machine([jobOf({ schedule: "*/10 * * * *", timeZone: "Europe/Berlin" })]);
    machine.drain(at(0));
    addPause(machine.state, { from: at(0) + 70 * DAY, until: at(0) + 90 * DAY });
    expect(machine.drain(at(0) + 100 * DAY)).toEqual([100 * 1440]);
    expect(machine.passed).toEqual([
      `${70 * 144 - 1} DeadlinePassed`,
      `${20 * 144 + 1} SchedulingDisabled`,
      `${10 * 144 - 1} DeadlinePassed`,
    ]);
  });

  it.each([
    ["None", [], ["1 SchedulingDisabled", "1 SchedulingDisabled"]],
    ["Latest", [2], ["1 Coalesced"]],
  ] as const)("disable one job and no other, with catchUp %s", (catchUp, ran, passed) => {
    const machine = new Machine([jobOf({ catchUp }), jobOf({}, "other")]);
    machine.drain(at(0));
    machine.marks.pauses.set("sync", [{ since: at(0.5) }]);
    expect([machine.drain(at(1)), machine.drain(at(2))]).toEqual([[1], [2]]);
    machine.marks.pauses.clear();
    expect([machine.drain(at(2.5)), machine.passed]).toEqual([ran, passed]);
  });

  it("do not apply an edited schedule to the past", () => {
    const machine = new Machine([jobOf({ schedule: "0 8 * * *", timeZone: "America/Halifax" })]);
    expect(machine.drain(at(0))).toEqual([0]);
    machine.jobs = [jobOf({ catchUp: "All" })];
    expect([machine.drain(at(30)), machine.passed]).toEqual([[30], []]);
  });

  it("start no minute twice and account for every one, whatever happens", () => {
    const step = fc.record({
      seconds: fc.oneof(fc.integer({ min: -300, max: 300 }), fc.integer({ min: 0, max: 9000 })),
      workers: fc.nat(1),
      event: fc.constantFrom("none", "finish", "lock held", "withdraw", "kill", "pause"),
    });
    const options = fc.record({ catchUp: fc.constantFrom("None", "Latest", "All"), lock: fc.boolean() });
    const property = fc.property(options, fc.array(step, { maxLength: 25, size: "max" }), (options, steps) => {
      const machine = new Machine([jobOf(options)]);
      let [now, latest] = [NOON, NOON];
      let running = machine.tick(now);
      for (const { seconds, workers, event } of steps) {
        now += seconds * SECOND;
        latest = Math.max(latest, now);
        if (event === "pause") addPause(machine.state, { from: now - 3 * MINUTE, until: now });
        if (event === "finish") machine.finish(now, running);
        if (event === "lock held") machine.settle(now, running, { is: "lockedOut", holder: "a run by hand" });
        if (event === "withdraw") machine.settle(now, running, { is: "withdrawn" });
        if (event === "kill") machine.settle(now, running, { is: "lost" });
        if (event !== "none" && event !== "pause") running = [];
        running.push(...machine.tick(now, workers));
        if (options.lock) expect(running.length).toBeLessThanOrEqual(1);
      }

      const open = [...machine.state.jobs.sync!.waiting, ...running.map(({ run }) => run.scheduledTime)];
      const named = [...machine.verdicts.map((run) => Date.parse(run.scheduledTime)), ...open];
      expect(new Set(named).size).toBe(named.length);
      const accounted = machine.verdicts.reduce((sum, { count = 1 }) => sum + count, open.length);
      expect(accounted).toBe(Math.floor((latest - NOON) / MINUTE) + 1);
    });
    fc.assert(property, { seed: 20270104, numRuns: 100 });
  });
});

describe("a manual run", () => {
  const request = (machine: Machine, now: number) =>
    addRequest(machine.state, machine.jobs[0], now, { payload: '{"a":1}' });

  it("waits for the lock, and then goes first", () => {
    const machine = new Machine([jobOf({ catchUp: "Latest" })]);
    const slow = machine.tick(at(0));
    request(machine, at(1.5));
    expect(machine.tick(at(1.6))).toEqual([]);
    machine.finish(at(1.7), slow);
    expect(machine.tick(at(1.7))).toMatchObject([{ run: { trigger: "Manual", payload: '{"a":1}' } }]);
  });

  it("is missed when its deadline passes", () => {
    const machine = new Machine([jobOf({ schedule: "0 * * * *" })]);
    machine.tick(at(0));
    request(machine, at(1));
    expect(machine.change(at(1), (books) => books.wakeTime())).toBe(at(6));
    machine.tick(at(6));
    expect(machine.verdicts).toMatchObject([{ trigger: "Manual", verdict: "Missed" }]);
  });

  it("runs for a suspended job, each request once, and ten at most", () => {
    const machine = new Machine([jobOf({ schedule: "0 0 * * *", suspend: true })]);
    for (let count = 0; count < 10; count++) request(machine, at(0));
    expect(() => request(machine, at(0))).toThrow("10 manual runs are waiting");
    machine.drain(at(1));
    expect(new Set(machine.verdicts.map(({ jobName }) => jobName)).size).toBe(10);
  });

  it("does not begin the schedule of a job that no scheduler has seen", () => {
    const machine = new Machine([jobOf({ catchUp: "All" })]);
    request(machine, at(0));
    machine.finish(
      at(0),
      machine.change(at(0), (books) => books.start(1, "me")),
    );
    expect([machine.drain(at(90)), machine.passed]).toEqual([[90], []]);
  });
});

describe("a clock that was ahead", () => {
  it("stops no job once it is put right, and what ran meanwhile does not run again", () => {
    const machine = new Machine([jobOf()]);
    const ahead = 365 * 1440;
    const ran = [0, ahead, ahead + 1, 3, 4, ahead - 1, ahead, ahead + 1, ahead + 2].flatMap((minute) => {
      const ran = machine.drain(at(minute));
      if (minute === 4) expect(machine.state.jobs.sync.runs[0].scheduledTime).toBe(formatTime(at(4)));
      return ran;
    });
    expect(ran).toEqual([0, ahead, ahead + 1, 3, 4, ahead - 1, ahead + 2]);
  });

  it("may have leapt more than once", () => {
    const machine = new Machine([jobOf()]);
    const ran = [0, 1440, 2880, 2, 1440, 1441, 2880, 2881].flatMap((minute) => machine.drain(at(minute)));
    expect(ran).toEqual([0, 1440, 2880, 2, 1441, 2881]);
  });

  it("never has a minute start twice, however it jumps", () => {
    const time = fc.tuple(fc.constantFrom(0, 2 * HOUR, 5 * HOUR, DAY, 400 * DAY), fc.nat(4));
    const catchUp = fc.constantFrom("None", "Latest", "All");
    const property = fc.property(catchUp, fc.array(time, { maxLength: 20, size: "max" }), (catchUp, times) => {
      const machine = new Machine([jobOf({ catchUp, schedule: catchUp === "All" ? "0,2 * * * *" : "* * * * *" })]);
      const started = [[0, 0], ...times].flatMap(([leap, minutes]) => {
        const now = at(minutes) + leap;
        const starts = machine.tick(now);
        machine.finish(now, starts);
        return starts.map(({ run }) => run.scheduledTime);
      });
      expect(new Set(started).size).toBe(started.length);
    });
    fc.assert(property, { seed: 20270104, numRuns: 300 });
  });
});

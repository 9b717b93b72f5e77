import { describe, expect, it } from "vitest";
import { SECOND } from "../../../core/time.js";
import { addRequest } from "../../../local/rules/requests.js";
import { at, fileOf, Machine, names } from "./machine.js";

const DAILY = "0 12 * * *";
const member = (size = 1, options = {}) => ({ pool: { name: "tenants", size }, ...options });

describe("a pool", () => {
  it("holds its smallest size, and its waiters have no deadline, also across an outage", () => {
    const daily = { schedule: DAILY };
    const machine = new Machine(
      fileOf({ d: member(3, daily), c: member(2, daily), b: member(3, daily), a: member(3, daily) }),
    );
    const starts = machine.tick(at(0));
    expect(names(starts)).toEqual(["a", "b"]);
    machine.finish(at(200), starts.slice(1));
    expect(names(machine.tick(at(200)))).toEqual(["c"]);
    expect(machine.passed).toEqual([]);
  });

  it.each([
    ["None", ["Missed PoolFull"], at(1)],
    ["Latest", ["Skipped Coalesced"], at(1)],
    ["All", [], at(0)],
  ])("leaves an overtaken waiter to catchUp: %s, and keeps its place", (catchUp, fates, first) => {
    const machine = new Machine(
      fileOf({ a: member(1, { schedule: DAILY }), b: member(1, { schedule: "manual" }), z: member(1, { catchUp }) }),
    );
    const holder = machine.tick(at(0));
    addRequest(machine.state, machine.jobs[1], at(0) + SECOND);
    machine.start(at(0) + SECOND);
    machine.tick(at(1));
    machine.finish(at(1), holder);
    expect(machine.start(at(1))).toMatchObject([{ job: { name: "z" }, run: { scheduledTime: first } }]);
    expect(machine.fatesOf("z")).toEqual(fates);
  });

  it("gives no slot to a run that waits for its lock or a pause", () => {
    const [held, daily] = [
      { lockName: "ledger", schedule: DAILY },
      { schedule: DAILY, catchUp: "Latest" },
    ];
    const machine = new Machine(
      fileOf({ holder: held, a: member(1, { ...held, ...daily }), b: member(1, daily), c: member(1, daily) }),
    );
    machine.marks.pauses.set("b", [{ since: 0 }]);
    expect(names(machine.tick(at(0)))).toEqual(["holder", "c"]);
  });

  it("counts a run whose job is not in this scheduler's file, with its size", () => {
    const machine = new Machine(fileOf({ a: member(1) }));
    machine.tick(at(0));
    machine.jobs = fileOf({ b: member(2) });
    expect(machine.tick(at(0))).toEqual([]);
  });

  it("lets a command's own run pass an earlier waiter only if no scheduler will come for that", () => {
    const daily = member(1, { schedule: DAILY });
    const machine = new Machine(fileOf({ a: daily, b: daily, c: member(1, { schedule: "manual" }) }));
    machine.finish(at(0), machine.tick(at(0)));
    addRequest(machine.state, machine.jobs[2], at(1));
    machine.isOwn = ({ name }) => name === "c";
    expect([machine.start(at(1)), machine.wakeTime]).toEqual([[], at(2)]);
    expect(names(machine.start(at(2)))).toEqual(["c"]);
  });

  it("has the first in line warn when it stands still", () => {
    const daily = member(1, {
      schedule: DAILY,
      emailOnFailure: ["ops@example.com"],
      alerts: { overrunAfterSeconds: 600 },
    });
    const machine = new Machine(fileOf({ a: daily, sync: daily, z: daily }));
    for (const minute of [0, 9]) machine.tick(at(minute));
    expect(machine.owed).toEqual([]);
    for (const minute of [10, 30]) machine.tick(at(minute));
    expect([machine.owed, machine.state.jobs.z.outbox]).toEqual([["ops@example.com: Overrun at 00"], undefined]);
  });
});

describe("whenLocked: Replace", () => {
  const replacing = (options = {}) => new Machine(fileOf({ sync: { whenLocked: "Replace", ...options } }));

  it("marks the older run, and starts the newest occurrence when that has ended, before a manual run", () => {
    const machine = replacing();
    const older = machine.tick(at(0));
    addRequest(machine.state, machine.jobs[0], at(0) + SECOND);
    machine.start(at(0) + SECOND);
    expect(machine.state.jobs.sync.running[0].replacedBy).toBeUndefined();
    expect([...machine.tick(at(1)), ...machine.tick(at(2))]).toEqual([]);
    expect([machine.state.jobs.sync.running[0].replacedBy, machine.fatesOf("sync")]).toEqual([
      at(1),
      ["Failed Replaced"],
    ]);
    machine.finish(at(2), older, "Failed");
    expect(machine.start(at(2))).toMatchObject([{ run: { scheduledTime: at(2), trigger: "Schedule" } }]);
  });

  it("stops no other job's run, and none for an occurrence that is caught up", () => {
    const shared = new Machine(fileOf({ other: { lockName: "x" }, sync: { lockName: "x", whenLocked: "Replace" } }));
    shared.tick(at(0));
    expect([shared.fatesOf("sync"), shared.state.jobs.other.running[0].replacedBy]).toEqual([
      ["Skipped LockHeld"],
      undefined,
    ]);

    const late = replacing({ schedule: "0 * * * *", catchUp: "Latest" });
    late.tick(at(0));
    late.tick(at(90));
    expect([late.state.jobs.sync.waiting, late.state.jobs.sync.running[0].replacedBy]).toEqual([[at(60)], undefined]);
  });
});

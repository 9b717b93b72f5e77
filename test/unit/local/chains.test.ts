import { describe, expect, it } from "vitest";
import { DAY, formatTime, SECOND } from "../../../core/time.js";
import { readTime } from "../../../core/written-time.js";
import { problemOf } from "../../../local/rules/link.js";
import { addRequest, addRerun, resumptionOf } from "../../../local/rules/requests.js";
import { runIdOf } from "../../../local/rules/run-id.js";
import { at, fileOf, Machine, names } from "./machine.js";

const diamond = (head = {}) =>
  fileOf({
    report: { after: ["left", "right"] },
    left: { after: ["extract"] },
    right: { after: ["extract"] },
    extract: head,
  });
const pair = (head = {}, step = {}) => fileOf({ head, step: { after: ["head"], ...step } });
const named = (machine: Machine, name: string) => machine.jobs.find((job) => job.name === name);

describe("an occurrence", () => {
  it("goes down a diamond with the head's time and zone, and leaves nothing owed", () => {
    const machine = new Machine(diamond({ timeZone: "Asia/Tokyo" }));
    machine.finish(at(0), machine.tick(at(0) + 20 * SECOND));
    const [left, right] = machine.start(at(0) + 30 * SECOND);
    machine.finish(at(0) + 40 * SECOND, [right]);
    expect(machine.start(at(0) + 40 * SECOND)).toEqual([]);
    machine.finish(at(0) + 50 * SECOND, [left]);
    expect(machine.start(at(0) + 50 * SECOND)).toMatchObject([
      { job: { name: "report", options: { timeZone: "Asia/Tokyo" } }, run: { scheduledTime: at(0) } },
    ]);
    expect(Object.values(machine.state.jobs).flatMap(({ owed = [] }) => owed)).toEqual([]);
  });

  it("skips what needs a failed step, runs what waits for a failure, and alerts once", () => {
    const told = { emailOnFailure: ["ops@example.com"] };
    const machine = new Machine(
      fileOf({ sync: told, next: { after: ["sync"], ...told }, tidy: { after: ["sync"], runIf: "Failed" } }),
    );
    expect(machine.runThrough(at(0), ["sync"])).toEqual(["sync", "tidy"]);
    expect(machine.state.jobs.next.runs).toMatchObject([{ reason: "Upstream", message: "Its parent sync is Failed." }]);
    expect([machine.owed.length, machine.state.jobs.next.outbox]).toEqual([1, undefined]);
  });

  it("goes on hours after a verdict that was given without the jobs file, whatever the history keeps", () => {
    const jobs = pair({ schedule: "0 12 * * *", keep: { verdicts: 1 } });
    const machine = new Machine(jobs);
    const starts = machine.tick(at(0));
    machine.jobs = [];
    machine.finish(at(1), starts);
    machine.state.jobs.head.runs = [];
    machine.jobs = jobs;
    expect(machine.runThrough(at(300))).toEqual(["step"]);
  });

  it("is left awaiting by a scheduler that would not start it", () => {
    const machine = new Machine(pair({ schedule: "0 12 * * *" }));
    machine.finish(at(0), machine.tick(at(0)));
    machine.isOwn = () => false;
    expect(machine.start(at(0))).toEqual([]);
    machine.isOwn = undefined;
    expect(machine.runThrough(at(300))).toEqual(["step"]);
  });

  it("takes turns at a step after the head has caught up, and is otherwise skipped for the lock", () => {
    const machine = new Machine(pair({ schedule: "0-3,5,6 * * * *", catchUp: "All" }));
    machine.runThrough(at(0));
    let going = [];
    for (let round = 0; round < 4; round++) {
      const starts = machine.tick(at(4));
      machine.finish(
        at(4),
        starts.filter(({ job }) => job.name === "head"),
      );
      going = [...going, ...starts.filter(({ job }) => job.name === "step")];
    }
    machine.start(at(4));
    expect([machine.state.jobs.step.waiting, machine.fatesOf("step")]).toEqual([[at(2), at(3)], ["Succeeded"]]);
    machine.finish(at(4), going);
    expect(machine.runThrough(at(4))).toEqual(["step", "step"]);

    machine.finish(at(5), machine.tick(at(5)));
    machine.start(at(5));
    machine.finish(at(6), machine.tick(at(6)));
    expect([machine.start(at(6)), machine.fatesOf("step").at(-1)]).toEqual([[], "Skipped LockHeld"]);
  });

  it("has a verdict at each step after a year's outage", () => {
    const machine = new Machine(diamond());
    machine.runThrough(at(0));
    expect(machine.runThrough(at(0) + 365 * DAY)).toHaveLength(4);
    expect(machine.fatesOf("report")).toEqual(["Succeeded", `${365 * 1440 - 1} Skipped Upstream`, "Succeeded"]);
  });

  it("reaches the steps again once a clock that leapt ahead has returned", () => {
    const machine = new Machine(diamond());
    machine.runThrough(at(0));
    machine.runThrough(at(0) + 30 * DAY);
    expect(machine.runThrough(at(2))).toEqual(["extract", "left", "right", "report"]);
  });
});

describe("an edit", () => {
  it("gives a new step, or one that had a schedule, the head's next occurrence", () => {
    const machine = new Machine(fileOf({ head: {}, old: {} }));
    const starts = machine.tick(at(0));
    machine.jobs = fileOf({ head: {}, old: { after: ["head"] }, added: { after: ["head"] } });
    machine.finish(at(0) + SECOND, starts);
    expect(machine.runThrough(at(0) + SECOND)).toEqual([]);
    expect(machine.runThrough(at(1))).toEqual(["head", "old", "added"]);
  });

  it("ends the wait of a step that gets a schedule", () => {
    const machine = new Machine(pair());
    machine.tick(at(0));
    machine.jobs = fileOf({ head: {}, step: { schedule: "manual" } });
    machine.tick(at(0) + SECOND);
    expect([machine.fatesOf("step"), machine.state.jobs.step.waves]).toEqual([["Skipped ScheduleChanged"], undefined]);
  });

  it.each([
    [{ bad: { after: ["head", "gone"] } }, 'spec.after: there is no job "gone"'],
    [{ bad: { after: ["head", "loop"] }, loop: { after: ["bad"] } }, "cycle: bad after loop after bad"],
    [{ bad: { after: ["head", "other"] }, other: { schedule: "manual" } }, "spec.after: the chain has 2 heads"],
  ])("that breaks a chain harms no other job: %j", (jobs, message) => {
    const machine = new Machine(fileOf({ head: {}, good: { after: ["head"] }, ...jobs }));
    expect(problemOf(named(machine, "bad"), at(0)).message).toContain(message);
    expect(machine.runThrough(at(0))).toEqual(["head", "good"]);
    expect(machine.fatesOf("bad")).toEqual(["Missed ChainBroken"]);
  });
});

describe("a user's request", () => {
  it("carries on with its time and author, and not its payload, unless it is for one job only", () => {
    const machine = new Machine(pair({ schedule: "manual" }, { startingDeadlineSeconds: 30 }));
    const turn = addRequest(machine.state, machine.jobs[0], at(0) + 123, { by: "ann", payload: "1" });
    machine.finish(at(9), machine.start(at(0) + 200));
    const starts = machine.start(at(9));
    expect(starts.map(({ run }) => [run.scheduledTime, run.origin, run.by, run.payload])).toEqual([
      [at(0) + 123, runIdOf("head", turn), "ann", undefined],
    ]);
    machine.finish(at(9), starts);
    addRequest(machine.state, machine.jobs[0], at(10), { only: true });
    expect(machine.runThrough(at(10))).toEqual(["head"]);
  });

  it("runs neither a step that needs the other side of a diamond nor, until it is rerun, one that is paused", () => {
    const machine = new Machine(diamond({ schedule: "manual" }));
    addRequest(machine.state, named(machine, "left"), at(0));
    expect(machine.runThrough(at(0))).toEqual(["left"]);
    machine.marks.pauses.set("right", [{ since: at(0) }]);
    addRequest(machine.state, named(machine, "extract"), at(1));
    expect(machine.runThrough(at(1))).toEqual(["extract", "left"]);
    expect(machine.fatesOf("right")).toEqual(["Skipped SchedulingDisabled"]);
    addRerun(machine.state, named(machine, "right"), at(2), { at: readTime(formatTime(at(1))), jobs: machine.jobs });
    expect(machine.runThrough(at(2))).toEqual(["right", "report"]);
  });

  it("resumes at the step that failed, and passes those that have succeeded", () => {
    const machine = new Machine(diamond({ schedule: "0 12 * * *" }));
    machine.runThrough(at(0), ["right"]);
    const { jobs } = machine;
    const rerun = (name: string, minute: number) =>
      addRerun(machine.state, named(machine, name), at(minute), { at: readTime(formatTime(at(0))), jobs });
    expect(resumptionOf(machine.state, named(machine, "extract"), jobs).steps).toMatchObject([{ name: "right" }]);
    expect(() => rerun("report", 1)).toThrow("Rerun the step that failed");
    rerun("extract", 1);
    expect(machine.runThrough(at(1), ["report"])).toEqual(["extract", "right", "report"]);
    rerun("report", 2);
    expect(names(machine.tick(at(2)))).toEqual(["report"]);
    expect(machine.fatesOf("left")).toEqual(["Succeeded"]);
  });
});

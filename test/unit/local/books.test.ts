import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { JobOptions } from "../../../core/job-options.js";
import { Books, type Start } from "../../../local/rules/books.js";
import { localJobOf, type LocalJob } from "../../../local/rules/job.js";
import { emptyState, notePause, parseState } from "../../../local/rules/state.js";
import type { Run } from "../../../core/resource/status.js";
import { DAY, formatTime, MINUTE, SECOND } from "../../../core/time.js";

const NOON = Date.UTC(2027, 0, 4, 12);
const at = (minutes: number): number => NOON + minutes * MINUTE;
const jobOf = (options: Partial<JobOptions> = {}, name = "sync"): LocalJob =>
  localJobOf({ name, options: { schedule: "* * * * *", ...options } });

/** Keeps the books as a scheduler does, with each change passing through the stored form. */
class Machine {
  state = emptyState();
  verdicts: Run[] = [];

  constructor(public jobs: LocalJob[]) {}

  change<T>(now: number, change: (books: Books) => T): T {
    const books = new Books(this.state, this.jobs, now);
    const result = change(books);
    this.verdicts.push(...books.verdicts.map(({ run }) => run));
    this.state = parseState(JSON.stringify(this.state), "state.json");
    return result;
  }

  tick(now: number, workers = Infinity): Start[] {
    this.change(now, (books) => books.claimDue());
    return this.change(now, (books) => books.start(workers, "me"));
  }

  finish(now: number, starts: Start[]): void {
    this.change(now, (books) => starts.forEach((start) => books.finish(start, { verdict: "Succeeded" })));
  }

  /** Ticks until nothing more starts, and gives the minutes that ran. */
  drain(now: number): number[] {
    const starts = this.tick(now);
    this.finish(now, starts);
    return starts.length > 0
      ? [...starts.map(({ run }) => (run.scheduledTime - NOON) / MINUTE), ...this.drain(now)]
      : [];
  }

  get passed(): string[] {
    return this.verdicts.filter((run) => !run.startTime).map(({ reason, count = 1 }) => `${count} ${reason}`);
  }
}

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
    notePause(machine.state, { from: at(0.5), until: at(3.5) });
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
    notePause(machine.state, { from: at(0.5), until: at(2.5) });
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
    machine.tick(at(0));
    machine.change(at(0.5), (books) => books.closeAbandoned(() => false));
    expect([machine.drain(at(0.5)), machine.verdicts]).toMatchObject([[], [{ verdict: "Unknown", reason: "JobGone" }]]);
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
      event: fc.constantFrom("none", "finish", "lock held", "kill", "pause"),
    });
    const options = fc.record({ catchUp: fc.constantFrom("None", "Latest", "All"), lock: fc.boolean() });
    const property = fc.property(options, fc.array(step, { maxLength: 25, size: "max" }), (options, steps) => {
      const machine = new Machine([jobOf(options)]);
      let [now, latest] = [NOON, NOON];
      let running = machine.tick(now);
      for (const { seconds, workers, event } of steps) {
        now += seconds * SECOND;
        latest = Math.max(latest, now);
        if (event === "pause") notePause(machine.state, { from: now - 3 * MINUTE, until: now });
        if (event === "finish") machine.finish(now, running);
        if (event === "lock held") machine.change(now, (books) => running.forEach((start) => books.turnBack(start)));
        if (event === "kill") machine.change(now, (books) => books.closeAbandoned(() => false));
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

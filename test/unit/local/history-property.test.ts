// Random lives of a chain and a pool, judged only by what was stored as started and by the verdicts that were given.
import fc from "fast-check";
import { expect, it } from "vitest";
import { attempt, InputError } from "../../../core/errors.js";
import { readMoves } from "../../../core/policy/agenda/moves.js";
import { isAwaited } from "../../../core/resource/runs.js";
import { DAY, formatTime, MINUTE, SECOND } from "../../../core/time.js";
import { openIn } from "../../../local/rules/queue.js";
import { addRequest, addRerun } from "../../../local/rules/requests.js";
import { runIdOf } from "../../../local/rules/run-id.js";
import { fileOf, Machine, NOON } from "./machine.js";

const CHAIN = ["head", "a", "b", "c"];
const POOL = ["a", "b", "x", "y"];
const pick = (...values) => fc.constantFrom(...values);
const catchUp = pick("None", "None", "Latest", "All");

const file = fc.record({
  catchUps: fc.array(catchUp, { minLength: 6, maxLength: 6 }),
  parentsOfB: pick(["head"], ["a"], ["head", "a"]),
  parentsOfC: pick(["a", "b"], ["b"], ["head", "b"]),
  runIf: pick("Succeeded", "Failed", "Finished"),
  size: fc.integer({ min: 1, max: 3 }),
  replaces: fc.boolean(),
  verdicts: pick(1, 20),
  holidays: fc.uniqueArray(fc.integer({ min: 1, max: 20 }), { maxLength: 8 }),
  whenExcepted: pick("Skip", "NextDay", "PreviousDay"),
});
const event = fc.record({
  turns: pick(0, 0, 0, 0, 1, 1, 1, 4),
  edit: fc.oneof({ arbitrary: fc.constant(undefined), weight: 7 }, { arbitrary: file, weight: 1 }),
  ask: pick(undefined, undefined, undefined, undefined, addRequest, addRerun),
  job: pick(...CHAIN, "x"),
  ends: fc.array(pick("running", "Succeeded", "Succeeded", "Failed", "lost", "withdrawn"), {
    minLength: 3,
    maxLength: 3,
  }),
  scheduler: pick("whole", "whole", "whole", "one worker", "killed before its write", "without the file"),
});

/** By the minute runs overlap their next occurrence. By the day they meet holidays, and only Mondays to Fridays move. */
function jobsOf(spec, unit: number) {
  const { catchUps, parentsOfB, parentsOfC, runIf, size, replaces, verdicts, holidays, whenExcepted } = spec;
  const schedule = unit === DAY ? "0 12 * * MON-FRI" : "* * * * *";
  const pool = { name: "pool", size };
  const jobs = {
    c: { after: parentsOfC, runIf },
    b: { after: parentsOfB, pool },
    a: { after: ["head"], pool },
    head: { schedule, except: [{ calendar: "closed" }], whenExcepted },
    x: { schedule, pool },
    y: { schedule, pool, ...(replaces && catchUps[5] !== "All" && { whenLocked: "Replace" }) },
  };
  const options = Object.entries(jobs).map(([name, job], index) => [
    name,
    { ...job, catchUp: catchUps[index], keep: { verdicts } },
  ]);
  return fileOf(Object.fromEntries(options), { closed: holidays.map((day) => ({ date: dateOf(NOON + day * DAY) })) });
}

const dateOf = (time: number) => formatTime(time).slice(0, 10);
const waveOf = ({ trigger, origin, jobName, movedFrom, scheduledTime }) =>
  isAwaited({ trigger }) ? (origin ?? jobName) : (movedFrom ?? scheduledTime);

class Life {
  readonly machine: Machine;
  readonly verdicts = [];
  private readonly started = new Set<string>();
  now = NOON;

  constructor(
    public spec,
    private readonly unit: number,
  ) {
    this.machine = new Machine(jobsOf(spec, unit));
    this.step(["running"]);
  }

  live({ turns, edit, ask, job, ends, scheduler }): void {
    const { machine, unit } = this;
    this.now = turns > 0 ? NOON + (Math.floor((this.now - NOON) / unit) + turns) * unit : this.now + SECOND;
    if (edit) machine.jobs = jobsOf((this.spec = edit), unit);
    const { jobs } = machine;
    const stored = structuredClone(machine.state);
    if (
      attempt(() =>
        ask?.(
          machine.state,
          jobs.find(({ id }) => id === job),
          this.now,
          ask === addRerun ? { jobs } : {},
        ),
      ) instanceof InputError
    )
      machine.state = stored;
    if (scheduler === "without the file") machine.jobs = [];
    this.step(ends, scheduler);
    machine.jobs = jobs;
  }

  step(ends: string[], scheduler = "whole"): void {
    const { machine, now } = this;
    const [before, withdrawn] = [structuredClone(machine.state), []];
    let index = 0;
    const { starts, verdicts } = machine.change(now, (books) => {
      books.settle(({ job, run }) => {
        const end = ends[index++ % ends.length];
        if (end === "withdrawn") withdrawn.push(runIdOf(job.id, run));
        return /^[A-Z]/.test(end) ? { is: "ended", outcome: { verdict: end }, endTime: now } : { is: end };
      });
      books.claimDue();
      books.followChains();
      return { starts: books.start(scheduler === "one worker" ? 1 : Infinity, "me"), verdicts: books.verdicts };
    });
    if (scheduler === "killed before its write") return void (machine.state = before);
    this.verdicts.push(...verdicts.map(({ job, run }) => ({ ...run, id: job.id })));
    for (const runId of withdrawn) this.started.delete(runId);
    for (const start of starts)
      this.judge(start, withdrawn.length === 0 && !this.started.has(`again ${runIdOf(start.job.id, start.run)}`));
    for (const runId of withdrawn) this.started.add(`again ${runId}`);
  }

  private judge({ job, run }, isFirstTry: boolean): void {
    const [runId, { jobs }] = [runIdOf(job.id, run), this.machine.state];
    expect(this.started.has(runId), `${runId} runs twice`).toBe(false);
    this.started.add(runId);

    if (run.origin !== undefined || (job.options.after && !isAwaited(run))) {
      // One that has waited was let run by the parents that it had then.
      const parents = run.dueTime === this.now ? job.options.after : [];
      const isOfWave = (other) =>
        isAwaited(run) ? other.origin === run.origin : !isAwaited(other) && other.scheduledTime === run.scheduledTime;
      expect(parents.flatMap((id) => openIn(jobs[id])).filter(isOfWave), `${runId} runs before a parent`).toEqual([]);
      const succeeded = (id) =>
        this.verdicts.some(
          (each) =>
            each.id === id && each.verdict === "Succeeded" && each.scheduledTime === formatTime(run.scheduledTime),
        );
      if ((job.options.runIf ?? "Succeeded") === "Succeeded") expect(parents.filter(succeeded)).toEqual(parents);
    }
    if (!POOL.includes(job.id)) return;
    expect(POOL.flatMap((id) => jobs[id].running).length, "the pool's runs").toBeLessThanOrEqual(this.spec.size);
    const places = POOL.filter((id) => jobs[id].running.length === 0).flatMap((id) =>
      openIn(jobs[id]).flatMap(({ inLineSince }) => inLineSince ?? []),
    );
    if (isFirstTry)
      expect(Math.min(...places), `${runId} jumps the line`).toBeGreaterThanOrEqual(run.inLineSince ?? this.now);
  }

  get open() {
    return Object.values(this.machine.state.jobs).flatMap(openIn);
  }
}

it("gives each occurrence one verdict at each step, in order, within the pool's size and in turn", () => {
  const property = fc.property(
    pick(MINUTE, DAY),
    file,
    fc.array(event, { minLength: 10, maxLength: 25 }),
    (unit, spec, events) => {
      const life = new Life(spec, unit);
      for (const each of events) life.live(each);
      for (let round = 0; round < 300 && (round === 0 || life.open.length > 0); round++) life.step(["Succeeded"]);
      expect(life.open, "what starves").toEqual([]);

      // A move is the one way for an occurrence to have its verdict before or after its time.
      const moves = [...readMoves(life.machine.state.jobs.head.moves)];
      let due = moves.filter(([from]) => from > life.now).length - moves.filter(([, to]) => to > life.now).length;
      for (let time = NOON; time <= life.now; time += unit)
        if (unit === MINUTE || new Date(time).getUTCDay() % 6 > 0) due++;
      for (const id of CHAIN) {
        const own = life.verdicts.filter((each) => each.id === id);
        const scheduled = own.filter(({ trigger }) => trigger === "Schedule" || trigger === "CatchUp");
        expect(
          scheduled.reduce((sum, { count = 1 }) => sum + count, 0),
          `the verdicts of ${id}`,
        ).toBe(due);
        expect(new Set(own.map(waveOf)).size, `the waves at ${id}`).toBe(own.length);
        expect(life.machine.state.jobs[id].owed).toBeUndefined();
      }
    },
  );
  fc.assert(property, {
    seed: Number(process.env.SEED ?? 14),
    numRuns: Number(process.env.ROUNDS ?? 15),
    endOnFailure: true,
  });
});

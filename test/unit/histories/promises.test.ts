import fc from "fast-check";
import { expect, test } from "vitest";
import { decide } from "../../../core/decision/decide.js";
import { History } from "./history.js";
import { KINDS } from "./world.js";

const options = {
  schedule: fc.constantFrom("* * * * *", "*/2 * * * *", "*/3 * * * *", "*/2 * * * *\n*/3 12 * * *"),
  catchUp: fc.constantFrom("None", "None", "Latest", "All"),
  lockName: fc.constantFrom("shared", "shared", "other"),
  startingDeadlineSeconds: fc.constantFrom(30, 300),
  suspend: fc.constantFrom(false, false, false, true),
};
const [job, writes, runSeconds] = [fc.nat(2), fc.integer({ min: 1, max: 6 }), fc.constantFrom(1, 20, 150)];
const step = (weight: number, name: string, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });

const histories = fc.tuple(
  fc.array(fc.record(options), { minLength: 1, maxLength: 3 }),
  fc.array(
    fc.oneof(
      step(3, "wait", fc.constantFrom(1, 4, 25, 100)),
      step(4, "toTheMinute"),
      step(4, "cronJobController"),
      step(4, "node", runSeconds),
      step(4, "watch", fc.subarray([...KINDS])),
      step(8, "reconcile", job, writes),
      step(3, "race", job, writes),
      step(8, "calm", fc.constantFrom(0, 1, 4, 11), runSeconds),
      step(1, "crash"),
      step(1, "refuse", fc.subarray(["createJob", "patchJob"])),
      step(1, "toggle", fc.boolean()),
      step(2, "edit", job, fc.record(options, { requiredKeys: [] })),
      step(1, "trigger", job),
    ),
    { maxLength: 70, size: "max" },
  ),
);

function keepsThePromises(decision) {
  return fc.property(histories, ([specs, steps]) => {
    const history = new History(specs, decision);
    for (const [name, ...args] of steps) history.steps[name](...args);
    expect(history.finish()).toEqual([]);
  });
}

test("each occurrence gets one verdict, none starts twice, and no lock has two holders", { timeout: 300_000 }, () => {
  fc.assert(keepsThePromises(decide), {
    seed: Number(process.env.SEED ?? 4),
    numRuns: Number(process.env.RUNS ?? 2000),
  });
});

test("a decision that overlooks who holds the lock is caught", () => {
  const overlooking = (observation, now) =>
    decide({ ...observation, lockOf: (id) => ({ ...observation.lockOf(id), jobs: [], pods: [] }) }, now);
  const { errorInstance } = fc.check(keepsThePromises(overlooking), { seed: 4, numRuns: 500, endOnFailure: true });
  expect(errorInstance.actual).toContainEqual(expect.stringContaining("overlapped"));
});

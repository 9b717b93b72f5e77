import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { addToHistory, asEntries, retract } from "../../../core/policy/history.js";
import type { Run } from "../../../core/resource/status.js";
import { formatTime, MINUTE } from "../../../core/time.js";
import { NOON } from "../../support/objects.js";

const LIMIT = 20;
const at = (minute: number) => formatTime(NOON + minute * MINUTE);
const KINDS = {
  ok: { verdict: "Succeeded", jobName: "work" },
  failed: { verdict: "Failed", reason: "ExitCode", jobName: "work" },
  local: { verdict: "Succeeded", startTime: at(0) },
  held: { verdict: "Skipped", reason: "LockHeld" },
  paused: { verdict: "Skipped", reason: "Suspended" },
  missed: { verdict: "Missed", reason: "DeadlinePassed" },
} as const;
type Kind = keyof typeof KINDS;

const run = (kind: Kind, minute: number, more: Partial<Run> = {}): Run => ({
  scheduledTime: at(minute),
  trigger: "Schedule",
  ...KINDS[kind],
  ...more,
});
const backfill = (kind: Kind, minute: number) => run(kind, minute, { trigger: "Backfill" });
const stretch = (kind: Kind, first: number, last: number) =>
  run(kind, last, { firstScheduledTime: at(first), count: last - first + 1 });
const historyOf = (runs: Run[]) => runs.reduce<Run[]>((history, next) => addToHistory(history, next, LIMIT), []);

function tally(runs: Run[]) {
  const counts: Record<string, number> = {};
  for (const { verdict, reason = verdict, count = 1 } of runs) counts[reason] = (counts[reason] ?? 0) + count;
  return counts;
}

describe("the history", () => {
  it.for<[string, Run[], Run[]]>([
    ["is newest first", [run("ok", 1), run("failed", 2)], [run("failed", 2), run("ok", 1)]],
    ["folds skips for one reason", [run("held", 1), run("held", 2), run("held", 3)], [stretch("held", 1, 3)]],
    ["folds two stretches", [stretch("missed", 1, 3), stretch("missed", 4, 9)], [stretch("missed", 1, 9)]],
    ["folds a skip that comes late", [run("held", 2), run("held", 1)], [stretch("held", 1, 2)]],
    ["keeps reasons apart", [run("held", 1), run("paused", 2)], [run("paused", 2), run("held", 1)]],
    ["never folds Jobs", [run("ok", 1), run("ok", 2)], [run("ok", 2), run("ok", 1)]],
    ["never folds processes", [run("local", 1), run("local", 2)], [run("local", 2), run("local", 1)]],
    ["puts a slow run before its skips", [run("held", 2), run("ok", 1)], [run("ok", 1), run("held", 2)]],
    ["puts a slow run behind a later run", [run("failed", 2), run("ok", 1)], [run("failed", 2), run("ok", 1)]],
    [
      "puts a backfill second",
      [run("ok", 1), run("held", 2), backfill("ok", -9)],
      [run("held", 2), backfill("ok", -9), run("ok", 1)],
    ],
    [
      "keeps a missed backfill out of today's misses",
      [run("missed", 2), backfill("missed", -9)],
      [run("missed", 2), backfill("missed", -9)],
    ],
    [
      "invents no start for a count without one",
      [run("held", 3, { count: 3 }), run("held", 4)],
      [run("held", 4, { count: 4 })],
    ],
  ])("%s", ([, added, expected]) => {
    expect(historyOf(added)).toEqual(expected);
  });

  it("drops the oldest beyond its limit", () => {
    const runs = Array.from({ length: LIMIT + 5 }, (_, minute) => run("ok", minute));
    expect(historyOf(runs)).toEqual(runs.slice(5).reverse());
  });

  it.for<[string, Run[], Run[]]>([
    ["removes a lone miss", [run("missed", 2), run("ok", 1)], [run("ok", 1)]],
    ["lowers the count of a stretch", [stretch("missed", 1, 3)], [{ ...stretch("missed", 1, 3), count: 2 }]],
    ["leaves a run that started", [run("ok", 2)], [run("ok", 2)]],
    ["leaves other times", [stretch("missed", 3, 5)], [stretch("missed", 3, 5)]],
  ])("retracting %s", ([, history, expected]) => {
    expect(retract(history, at(2))).toEqual(expected);
  });
});

describe("whatever verdicts come, in whatever order", () => {
  const SETTINGS = { seed: 20270601, numRuns: 1000 };
  const kind = fc.constantFrom(...(Object.keys(KINDS) as Kind[]));
  const verdict = fc
    .tuple(kind, fc.nat(500), fc.nat(3), fc.constantFrom("Schedule", "Manual", "CatchUp", "Backfill"))
    .map(([kind, minute, further, trigger]): Run => {
      const isStretch = further > 0 && ["held", "paused", "missed"].includes(kind);
      return { ...(isStretch ? stretch(kind, minute, minute + further) : run(kind, minute)), trigger };
    });
  const verdicts = (maxLength: number) => fc.array(verdict, { minLength: 1, maxLength, size: "max" });

  it("counts are conserved while the history has room", () => {
    const property = fc.property(verdicts(LIMIT), (runs) => {
      expect(tally(historyOf(runs))).toEqual(tally(runs));
    });
    fc.assert(property, SETTINGS);
  });

  it("verdicts given together keep their counts, and come out oldest first", () => {
    const property = fc.property(verdicts(60), (runs) => {
      const entries = asEntries(runs);
      const times = entries.map(({ scheduledTime }) => scheduledTime);
      expect([tally(entries), times]).toEqual([tally(runs), times.toSorted()]);
    });
    fc.assert(property, SETTINGS);
  });

  it("an old backfill never becomes the last verdict", () => {
    const property = fc.property(verdicts(60), kind, fc.integer({ min: -500, max: -1 }), (runs, kind, minute) => {
      const before = historyOf(runs);
      const after = addToHistory(before, backfill(kind, minute), LIMIT);
      // A like backfill may add to the count of another.
      const essence = ({ scheduledTime, trigger, verdict, reason }: Run) => ({
        scheduledTime,
        trigger,
        verdict,
        reason,
      });
      expect(essence(after[0])).toEqual(essence(before[0]));
      expect(after.length).toBeLessThanOrEqual(LIMIT);
    });
    fc.assert(property, SETTINGS);
  });
});

it.for<[string, Run[], number, number]>([
  ["of the newest occurrence is the last verdict", [run("ok", 1), run("failed", 2)], 2, 0],
  ["goes before the skips that came after its run", [run("failed", 2), run("held", 3)], 2, 0],
  ["of an older one goes behind the last verdict", [run("failed", 1), run("ok", 2)], 1, 1],
  ["of an older one goes behind a last skip too", [run("failed", 1), run("ok", 2), run("held", 3)], 1, 1],
])("a rerun %s", ([, runs, minute, place]) => {
  const rerun = run("ok", minute, { trigger: "Rerun" });
  expect(historyOf([...runs, rerun]).indexOf(rerun)).toBe(place);
});

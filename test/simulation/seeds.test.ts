import { expect, test } from "vitest";
import { Coverage, OF_MANAGED_JOBS } from "./search/coverage.js";
import { generateHistory } from "./search/generate.js";
import { describeFailure, minimize, replay, search } from "./search/search.js";
import { timelineOf } from "./timeline.js";

const SEEDS = [1, 2, 3, 4, 77];
const RUNS = 45;

test("the histories of five seeds keep every promise", { timeout: 360_000 }, async () => {
  const coverage = new Coverage(OF_MANAGED_JOBS);
  for (const seed of SEEDS) {
    for await (const { run, history, journal, violations } of search(seed, { runs: RUNS })) {
      if (violations.length > 0) {
        expect.fail(`SEED=${seed} RUN=${run}\n${describeFailure(await minimize(history, violations[0].kind))}`);
      }
      coverage.add(journal);
    }
  }
  expect(Object.entries(coverage.counts).filter(([, count]) => count === 0)).toEqual([]);
});

test("a history replays exactly", async () => {
  for (let run = 1; run <= 6; run++) {
    const [first, second] = [await replay(generateHistory(1, run)), await replay(generateHistory(1, run))];
    expect(timelineOf(second.journal)).toBe(timelineOf(first.journal));
  }
});

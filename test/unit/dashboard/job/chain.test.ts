import { expect, test } from "vitest";
import { graphOf } from "../../../../dashboard/page/job/graph.js";
import { diamond, failed, MONDAY, ruledOut, succeeded, TUESDAY } from "../../../support/chains.js";
import { observedJob } from "../../../support/observed-job.js";
import { archiveWith, archiving, pageOver } from "./fixture.js";

const marksOf = ({ steps }) => steps.map(({ open, run }) => open?.state ?? run?.mark);

test("each step has its verdict for the newest occurrence, or for the one that is asked for", async () => {
  const going = { runs: [failed(MONDAY)], active: [{ scheduledTime: TUESDAY, admitted: true }] };
  const ask = pageOver(diamond([succeeded(), succeeded(MONDAY)], going, [succeeded()], [ruledOut(MONDAY)]));
  const newest = await ask("job/chain", "report");
  expect(newest).toMatchObject({ scheduledTime: TUESDAY, earlier: MONDAY, later: undefined });
  expect(marksOf(newest)).toEqual(["Succeeded", "Running", "Succeeded", undefined]);
  expect(marksOf(await ask("job/chain", "report", { at: MONDAY }))).toEqual([
    "Succeeded",
    "Failed",
    undefined,
    "Skipped",
  ]);
});

test("an observed job can be the head", async () => {
  const [, invoice] = diamond([], [ruledOut()]);
  const ask = pageOver([observedJob("extract", {}, { runs: [failed()] }), invoice]);
  expect(await ask("job", "extract")).toMatchObject({ isInChain: true, below: ["invoice"] });
  expect(marksOf(await ask("job/chain", "extract"))).toEqual(["Failed", "Skipped"]);
});

test("what the statuses have forgotten takes one query of the archive, where a rerun's verdict counts", async () => {
  const jobs = diamond(...Array(4).fill([succeeded()])).map((job) =>
    archiving({ ...job, spec: { ...job.spec, keep: { verdicts: 1 } } }),
  );
  const archive = archiveWith([
    failed(MONDAY, { name: "extract", endTime: "2027-05-31T07:01:00Z" }),
    succeeded(MONDAY, { name: "extract", trigger: "Rerun", endTime: "2027-05-31T09:00:00Z" }),
    failed(MONDAY, { name: "ledger" }),
  ]);
  const ask = pageOver(jobs, { archive });
  await ask("job/chain", "report", { at: TUESDAY });
  expect(marksOf(await ask("job/chain", "report", { at: MONDAY }))).toEqual([
    "Succeeded",
    undefined,
    "Failed",
    undefined,
  ]);
  expect(archive.queries).toHaveLength(1);

  archive.verdicts = () => Promise.reject(new Error("It is down."));
  expect(await ask("job/chain", "report", { at: MONDAY })).toMatchObject({
    blindSpot: "It is down.",
    steps: { length: 4 },
  });
});

/** A line for each row: its lane, its steps, and the rows that its edges come from. */
function drawn(links: Record<string, string[]>) {
  const { rows, edges } = graphOf(Object.entries(links).map(([name, after]) => ({ name, after })));
  const parentsOf = (row: number) => edges.filter(({ child }) => child === row).map(({ parent }) => parent);
  return rows.map(({ lane, steps }, row) => [lane, steps.map(({ name }) => name).join(), ...parentsOf(row)]);
}

test("a branch takes a lane of its own, until it is joined", () => {
  expect(drawn({ z: [], a: ["z"], b: ["a"], c: ["z"], end: ["b", "c"] })).toEqual([
    [0, "z"],
    [1, "a", 0],
    [1, "b", 1],
    [0, "c", 0],
    [0, "end", 2, 3],
  ]);
});

test("fifty steps take one lane, side by side or in a row", () => {
  const names = Array.from({ length: 48 }, (_, index) => `step-${index}`);
  expect(drawn({ head: [], ...Object.fromEntries(names.map((name) => [name, ["head"]])), end: names })).toEqual([
    [0, "head"],
    [0, names.join(), 0],
    [0, "end", 1],
  ]);
  const inARow = drawn(Object.fromEntries(names.map((name, index) => [name, names.slice(0, index).slice(-1)])));
  expect(inARow.map(([lane, name]) => [lane, name])).toEqual(names.map((name) => [0, name]));
});

test("a cycle and a missing parent lose no step", () => {
  expect(drawn({ a: ["b"], b: ["a"], c: ["gone", "b"] }).map(([, name]) => name)).toEqual(["a", "b", "c"]);
});

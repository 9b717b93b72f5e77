import { expect, test } from "vitest";
import { oweVerdicts } from "../../../core/policy/chain/owed.js";
import { checkRerunInChain } from "../../../core/policy/chain/rerun.js";
import { ruleOut } from "../../../core/policy/chain/run-if.js";
import { placeInChain } from "../../../core/policy/chain/shape.js";
import { takeUpWaves, turnsOf } from "../../../core/policy/chain/waves.js";
import { formatTime, MINUTE } from "../../../core/time.js";
import { NOON } from "../../support/objects.js";

const minute = (number: number) => formatTime(NOON + number * MINUTE);

/** `a b:a c:a,b` is a head and two jobs with their parents. */
function chainOf(shape: string, states = {}) {
  const members = shape.split(" ").map((link) => {
    const [name, after] = link.split(":");
    const spec = { after: after?.split(","), catchUp: "None" };
    return { name, spec, createdAt: NOON, open: [], runs: [], owed: [], watermark: NOON, ...states[name] };
  });
  const byName = new Map(members.map((member) => [member.name, member]));
  const find = (name: string) => byName.get(name);
  return { members, find, last: members.at(-1), place: placeInChain(members.at(-1), find) };
}

test.for([
  ["a b:a c:a d:b,c", undefined, undefined],
  ["a b:b", "a cycle: b after b", true],
  ["a c:b b:a,c", "a cycle: b after c after b", true],
  ["b:c c:b d:b", "a cycle: b after c after b", false],
  ["a b:a,x", 'no job "x" (b after x)', true],
  ["b:x c:b", 'no job "x" (c after b after x)', false],
  ["b:c c:b d:b,x", 'no job "x" (d after x)', true],
  ["a z b:a c:b,z", "2 heads (c after z, c after b after a)", true],
  ["a z b:a,z c:b", "2 heads", false],
  ["a z b:c c:b d:a,z,b", "2 heads (d after a, d after z)", true],
  ["a z b:x d:a,z,b", "2 heads (d after a, d after z)", true],
  ["a b:x d:a,b", 'no job "x" (d after b after x)', false],
  ["a y z b:y,z d:a,b", "3 heads", true],
  ["a y z b:a,y c:a,z d:b,c", "3 heads", false],
])("in %s, the last job's fault is %s", ([shape, message, isOwn]) => {
  const { head, fault } = chainOf(shape).place;
  expect(fault).toEqual(message && expect.objectContaining({ message: expect.stringContaining(message), isOwn }));
  expect(head?.name).toBe(message ? undefined : "a");
});

test("a chain of 20,000 jobs in a row has a head", () => {
  const shape = Array.from({ length: 20_000 }, (_, index) => (index === 0 ? "0" : `${index}:${index - 1}`));
  expect(chainOf(shape.join(" ")).place.head.name).toBe("0");
});

test.for([
  ["Succeeded Succeeded", "Succeeded Finished"],
  ["Succeeded Skipped", "Finished"],
  ["Succeeded Failed", "Failed Finished"],
  ["Skipped Missed", "Failed Finished"],
  ["Unknown", "Failed Finished"],
  ["Failed:Stopped", "Finished"],
  ["Failed:Replaced", "Finished"],
  ["Skipped Skipped", ""],
  ["Missed:Excepted", ""],
  ["Missed:CalendarMissing", ""],
])("after %s, a job runs if it has runIf: %s", ([verdicts, running]) => {
  const parents = verdicts.split(" ").map((words, index) => {
    const [verdict, reason] = words.split(":");
    return { name: `parent-${index}`, run: { verdict, reason } };
  });
  expect(["Succeeded", "Failed", "Finished"].filter((runIf) => !ruleOut(runIf, parents)).join(" ")).toBe(running);
});

test("a long outage goes down a chain as 100 occurrences and one count, and no job runs for the count", () => {
  const missed = Array.from({ length: 10_000 }, (_, index) => ({
    scheduledTime: minute(index + 1),
    trigger: "Schedule",
    verdict: "Missed",
  }));
  const { members, last, place } = chainOf("a b:a");
  last.spec.runIf = "Failed";
  members[0].owed = oweVerdicts(members[0], missed, [last], NOON).owed;
  const { waves } = takeUpWaves(last, place, Infinity, NOON);
  expect(waves).toHaveLength(101);
  expect(waves[0]).toMatchObject({ firstScheduledTime: minute(1), scheduledTime: minute(9900), count: 9900 });

  const turns = [
    ...turnsOf({ ...last, open: waves.map((wave) => ({ ...wave, awaitsParents: true })) }, place).values(),
  ];
  expect(turns).toMatchObject([{ outcome: { verdict: "Missed" } }, ...Array(100).fill({ type: "run" })]);
});

test("a rerun is refused when its parents rule it out, or a verdict that it needs has gone", () => {
  const ended = (verdict: string, rest = {}) => ({ runs: [{ scheduledTime: minute(1), verdict, ...rest }] });
  const states = {
    a: ended("Succeeded"),
    b: ended("Failed", { jobName: "b-1" }),
    c: ended("Succeeded"),
    d: ended("Skipped", { reason: "Upstream" }),
  };
  const rerun = (name: string, changes = {}, below = name === "b" ? ["d"] : []) => {
    const { find } = chainOf("a b:a c:a d:b,c", { ...states, ...changes });
    return () => checkRerunInChain(find(name), minute(1), below.map(find), find);
  };
  expect(rerun("b")).not.toThrow();
  expect(rerun("b", { a: {} })).not.toThrow();
  expect(rerun("d")).toThrow("Its parent b is Failed");
  expect(rerun("b", { c: {} })).toThrow("The history of c has no verdict");
  expect(rerun("b", { d: {} })).toThrow("The history of d has no verdict");
  expect(rerun("b", { c: {} }, [])).not.toThrow();
});

test("reruns of both sides of a diamond run the job below them once", () => {
  const wave = (origin: string) => ({ scheduledTime: minute(1), trigger: "Rerun", origin });
  const rerun = (origin: string) => ({
    runs: [{ ...wave(origin), verdict: "Succeeded" }],
    owed: [{ ...wave(origin), verdict: "Succeeded", time: minute(2) }],
  });
  const d = {
    runs: [{ scheduledTime: minute(1), verdict: "Skipped" }],
    open: ["b-r", "c-r"].map((origin) => ({ ...wave(origin), awaitsParents: true })),
  };
  const { last, place } = chainOf("a b:a c:a d:b,c", { b: rerun("b-r"), c: rerun("c-r"), d });
  expect([...turnsOf(last, place).values()].map(({ type }) => type)).toEqual(["run", "pass"]);
});

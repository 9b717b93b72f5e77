import { expect, it } from "vitest";
import { formatTime } from "../../../core/time.js";
import { annotated, at, jobOf, Machine } from "./machine.js";

const KEY = "cronward.dev/scheduling-disabled-until";
const markUntil = (minute: number) => ({ path: "mark", since: at(0.5), until: formatTime(at(minute)), reason: "" });

const WAYS = {
  "a mark for the job": (machine: Machine) => machine.marks.pauses.set("sync", [markUntil(3)]),
  "a mark for all": (machine: Machine) => machine.marks.pausesOfAll.push(markUntil(3)),
  "an annotation": (machine: Machine) => (machine.jobs = [annotated(machine.jobs[0], { [KEY]: formatTime(at(3)) })]),
};

it.each(Object.keys(WAYS))("skips nothing from the end of %s on, also if no scheduler saw that end", (way) => {
  const machine = new Machine([jobOf()]);
  machine.drain(at(0));
  WAYS[way](machine);
  machine.change(at(0.6), () => {});
  expect(machine.wakeTime).toBe(at(3));
  expect([machine.drain(at(6)), machine.passed]).toEqual([[6], ["2 SchedulingDisabled", "3 DeadlinePassed"]]);
});

it.each(Object.keys(WAYS))("lets a run wait for a worker once %s has ended", (way) => {
  const machine = new Machine([jobOf({ schedule: "0,3 * * * *" })]);
  machine.drain(at(0));
  WAYS[way](machine);
  for (const minute of [3, 4]) machine.tick(at(minute), 0);
  expect([machine.drain(at(5)), machine.passed]).toEqual([[3], []]);
});

it("catches up as soon as it ends", () => {
  const machine = new Machine([jobOf({ catchUp: "All" })]);
  machine.drain(at(0));
  machine.marks.pauses.set("sync", [markUntil(2.5)]);
  expect([1, 2, 2.5].map((minute) => machine.drain(at(minute)))).toEqual([[], [], [1, 2]]);
});

it("never shortens a plain pause", () => {
  const machine = new Machine([jobOf()]);
  machine.drain(at(0));
  machine.marks.pauses.set("sync", [{ since: at(0.5) }, markUntil(2)]);
  expect([machine.drain(at(4)), machine.passed]).toEqual([[], ["4 SchedulingDisabled"]]);
});

it("holds if its end is no time, and says so", () => {
  const machine = new Machine([annotated(jobOf(), { [KEY]: "2027-02-30" })]);
  expect([machine.drain(at(0)), machine.passed]).toEqual([[], ["1 SchedulingDisabled"]]);
  expect(machine.change(at(1), (books) => (books.claimDue(), books.warnings))).toEqual([
    `sync: ${KEY}: "2027-02-30" is no time. There is no day 2027-02-30. Until then, the pause holds.`,
  ]);
});

it("changes no state while nothing happens, nor do the alerts that are to come", () => {
  const machine = new Machine([jobOf({ alerts: { noSuccessForSeconds: 600, slowAfterSeconds: 600 } })]);
  machine.marks.pausesOfAll.push(markUntil(30));
  machine.tick(at(0));
  const before = machine.state;
  machine.state = structuredClone(before);
  for (const minute of [1, 2, 9]) machine.change(at(minute), (books) => books.start(1, "me"));
  expect(machine.state).toEqual(before);
});

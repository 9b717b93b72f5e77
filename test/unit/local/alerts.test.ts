import { expect, it } from "vitest";
import { OUTBOX_LIMIT } from "../../../core/policy/outbox.js";
import { at, jobOf, Machine } from "./machine.js";

const ONCALL = { emailOnFailure: ["oncall@example.com"] };

function runAll(machine: Machine, verdicts: string[], minutes = verdicts.map((_, index) => index)) {
  verdicts.forEach((verdict, index) => machine.finish(at(minutes[index]), machine.tick(at(minutes[index])), verdict));
}

const owedBy = ({ state }: Machine) =>
  (state.jobs.sync.outbox?.notifications ?? []).map(
    ({ to, notice, run }) => `${to}: ${notice ?? run.verdict} at ${run.scheduledTime.slice(14, 16)}`,
  );

it("alerts after so many failures, so often, and tells of the recovery", () => {
  const machine = new Machine([
    jobOf({ ...ONCALL, alerts: { afterFailures: 2, repeatSeconds: 120, onRecovery: true } }),
  ]);
  runAll(machine, ["Failed", "Succeeded", "Failed", "Failed", "Failed", "Failed", "Succeeded", "Succeeded"]);
  expect(owedBy(machine)).toEqual([
    "oncall@example.com: Failed at 03",
    "oncall@example.com: Failed at 05",
    "oncall@example.com: Recovered at 06",
  ]);
});

it("is not silenced by an alert from when the clock was ahead", () => {
  const machine = new Machine([jobOf({ ...ONCALL, alerts: { repeatSeconds: 600 } })]);
  runAll(machine, ["Succeeded", "Failed", "Failed"], [0, 100_000, 7]);
  expect(owedBy(machine).at(-1)).toBe("oncall@example.com: Failed at 07");
});

it("warns once of a run that has blocked later ones for too long", () => {
  const machine = new Machine([jobOf({ ...ONCALL, alerts: { overrunAfterSeconds: 90 } })]);
  for (const minute of [0, 1, 2]) machine.tick(at(minute));
  expect([owedBy(machine), machine.change(at(2), (books) => books.wakeTime())]).toEqual([[], at(2.5)]);
  for (const minute of [2.5, 3, 4]) machine.tick(at(minute));
  expect(owedBy(machine)).toEqual(["oncall@example.com: Overrun at 01"]);
});

it("tells each channel what it hears", () => {
  const machine = new Machine([jobOf({ alerts: { channels: ["ops", "monitor", "unknown"] } })]);
  machine.channels = { ops: "alerts", monitor: "heartbeat" };
  runAll(machine, ["Succeeded", "Failed"]);
  expect(owedBy(machine)).toEqual(["monitor: Succeeded at 00", "ops: Failed at 01", "monitor: Failed at 01"]);
});

it("folds what a full outbox cannot take into a digest", () => {
  const machine = new Machine([jobOf(ONCALL)]);
  runAll(machine, Array(OUTBOX_LIMIT + 4).fill("Failed"));
  const { notifications } = machine.state.jobs.sync.outbox;
  expect([notifications.length, notifications.at(-1).digest.verdicts]).toEqual([OUTBOX_LIMIT, { Failed: 5 }]);
});

it("tells of a run whose job has left the file", () => {
  const machine = new Machine([jobOf(ONCALL)]);
  const starts = machine.tick(at(0));
  machine.jobs = [];
  machine.finish(at(1), starts, "Failed");
  expect(owedBy(machine)).toEqual(["oncall@example.com: Failed at 00"]);
});

import { describe, expect, it } from "vitest";
import { findOccurrenceToRerun, findRunToStop, jobNamedIn, timeNamedIn } from "../../../core/stops-and-reruns.js";
import { readTime } from "../../../core/written-time.js";
import { scheduledJob } from "../../support/objects.js";

const job = scheduledJob({ schedule: "0 3 * * *", timeZone: "Europe/Berlin" });
const day = (number: number) => `2027-06-${number}T01:00:00Z`;
const run = (verdict: string, number: number, more = {}) => ({
  scheduledTime: day(number),
  trigger: "Schedule",
  verdict,
  ...more,
});

describe("a stop", () => {
  const [running, waiting] = [(jobName) => ({ jobName, admitted: true }), (jobName) => ({ jobName })];

  it.for([
    [[waiting("a"), running("b"), waiting("c")], undefined, "b"],
    [[waiting("a")], undefined, "a"],
    [[running("a"), waiting("b")], "b", "b"],
  ])("among %j, for %s, is for %s", ([active, wanted, jobName]) => {
    expect(findRunToStop(job, active, wanted).jobName).toBe(jobName);
  });

  it.for([
    [[], undefined, "report is not running, and no run waits."],
    [[running("a"), running("b")], undefined, "2 runs of report are running. Name one with --run: a, b."],
    [[running("b")], "a", "The run a is not running or waiting. These are: b."],
  ])("among %j, for %s, is refused", ([active, wanted, message]) => {
    expect(() => findRunToStop(job, active, wanted)).toThrow(message);
  });

  it.for([
    ["report-29000000", "report-29000000"],
    ["by-hand/1@uid:1", "by-hand"],
    ["now", undefined],
    ["now@uid:1", undefined],
  ])("with the value %s names %s", ([value, jobName]) => {
    expect(jobNamedIn(job, value)).toBe(jobName);
  });
});

describe("a rerun", () => {
  const rerun = (runs: object[], at?: string, more = {}) =>
    findOccurrenceToRerun(job, { runs, ledger: { watermark: day(20) }, ...more }, at && readTime(at));
  const missed = run("Missed", 14, { firstScheduledTime: day(12), count: 3 });
  const manual = (more: object) =>
    run("Failed", 0, { scheduledTime: "2027-06-15T08:12:07Z", trigger: "Manual", ...more });

  it.for([
    ["the latest failure", [run("Succeeded", 15), run("Failed", 13), run("Failed", 14)], 14],
    [
      "none that has been made good",
      [run("Succeeded", 14, { trigger: "Rerun" }), run("Failed", 14), run("Failed", 13)],
      13,
    ],
    ["none that may have done its work", [run("Unknown", 15), run("Failed", 14, { reason: "Stopped" })], 14],
    ["each of an outage's occurrences in turn", [run("Succeeded", 14, { trigger: "Rerun" }), missed], 13],
  ])("takes by default %s", ([, runs, number]) => {
    expect(rerun(runs)).toBe(day(number));
  });

  it("finds a failure that has left the history", () => {
    expect(rerun([run("Skipped", 15)], undefined, { lastFailure: run("Failed", 11), consecutiveFailures: 1 })).toBe(
      day(11),
    );
  });

  it.for(["2027-06-11", "2027-06-11 03:00", "2027-06-11T01:00Z", "2027-06-11T03:00:00+02:00"])(
    "reads %s in the job's zone",
    (at) => {
      expect(rerun([], at)).toBe(day(11));
      expect(timeNamedIn(`${at}/2@uid:1`)).toEqual(readTime(at));
    },
  );

  it("takes a manual run that had the spec's payload", () => {
    expect(rerun([manual({ hasOwnPayload: false })])).toBe("2027-06-15T08:12:07Z");
  });

  it.for([
    [[run("Succeeded", 15)], undefined, "No run in the history of report is Failed or Missed."],
    [
      [missed],
      "2027-06-13T04:00",
      "is no occurrence of report, nor the time of a run in its history. The next one after it is 2027-06-14T03:00:00+02:00.",
    ],
    [[], "2027-06-21", "has no verdict yet"],
    [[], "2027-05-21", "Use backfill"],
    [[manual({ hasOwnPayload: true })], undefined, "and had a payload of its own"],
    [[manual({})], undefined, "may have had a payload of its own"],
  ])("with %j, at %s, is refused", ([runs, at, message]) => {
    expect(() => rerun(runs, at)).toThrow(message);
  });

  it("is refused while that occurrence runs", () => {
    const active = [{ scheduledTime: day(14), jobName: "report-r1" }];
    expect(() => rerun([run("Failed", 14)], undefined, { active })).toThrow("has not ended: it is report-r1");
  });
});

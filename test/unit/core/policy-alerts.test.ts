import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { countVerdict, type Streak } from "../../../core/policy/alerts.js";
import { slownessOf } from "../../../core/policy/slow.js";
import { noSuccessTimeOf, warnIfStillFailing, warnOfNoSuccess } from "../../../core/policy/warnings.js";
import { alertsSchema } from "../../../core/resource/spec.js";
import type { Run, Verdict } from "../../../core/resource/status.js";
import { formatTime, MINUTE } from "../../../core/time.js";
import { NOON } from "../../support/objects.js";

const at = (minute: number) => NOON + minute * MINUTE;
const run = (verdict: Verdict, minute: number): Run => ({
  verdict,
  trigger: "Schedule",
  scheduledTime: formatTime(at(minute)),
  endTime: formatTime(at(minute)),
});

/** Counts one verdict a minute, and says in a word what is told of each. */
function play(verdicts: Verdict[], alerts: object, streak: Streak = {}, trigger: Run["trigger"] = "Schedule") {
  const told = verdicts.map((verdict, minute) => {
    const counted = countVerdict(
      streak,
      { ...run(verdict, minute), trigger },
      { spec: { alerts: alertsSchema.parse(alerts) }, now: at(minute) },
    );
    streak = counted.streak;
    if (!counted.tidings) return "nothing";
    return counted.tidings.isAlert ? (counted.tidings.notice ?? "alert") : "told";
  });
  return { streak, told };
}

describe("alerts", () => {
  it.for<[object, Verdict[], string[]]>([
    [{}, ["Succeeded", "Skipped", "Failed", "Missed", "Unknown"], ["told", "nothing", "alert", "alert", "alert"]],
    [{ afterFailures: 2 }, ["Failed", "Skipped", "Failed"], ["told", "nothing", "alert"]],
    [{ afterFailures: 2 }, ["Failed", "Succeeded", "Failed"], ["told", "told", "told"]],
    [{ repeatSeconds: 120 }, ["Failed", "Failed", "Failed"], ["alert", "told", "alert"]],
    [{ repeatSeconds: 600, onRecovery: false }, ["Failed", "Succeeded", "Failed"], ["alert", "told", "alert"]],
    [{ onRecovery: true }, ["Failed", "Succeeded", "Succeeded"], ["alert", "Recovered", "told"]],
    [{ onRecovery: true, afterFailures: 2 }, ["Failed", "Succeeded"], ["told", "told"]],
  ])("of %j make %j into %j", ([alerts, verdicts, told]) => {
    expect(play(verdicts, alerts).told).toEqual(told);
  });

  it("count each occurrence that an entry stands for", () => {
    const spec = { alerts: alertsSchema.parse({ afterFailures: 3 }) };
    expect(countVerdict({}, { ...run("Missed", 0), count: 3 }, { spec, now: NOON })).toMatchObject({
      streak: { consecutiveFailures: 3 },
      tidings: { isAlert: true },
    });
  });
});

describe("in an incident", () => {
  const spec = { alerts: alertsSchema.parse({ onRecovery: true, noSuccessForSeconds: 600 }) };
  const failing = play(["Succeeded", "Failed", "Failed"], {}).streak;
  const count = (streak: Streak, next: Run, isSilenced = false) =>
    countVerdict(streak, next, { spec, isSilenced, now: at(9) });

  it("a stop is told to nobody, and is no part of a streak", () => {
    expect(count(failing, { ...run("Failed", 3), reason: "Stopped" })).toEqual({ streak: failing });
  });

  it("a rerun of the newest occurrence recovers the job, and says from what", () => {
    expect(count(failing, { ...run("Succeeded", 2), trigger: "Rerun" }).tidings).toMatchObject({
      notice: "Recovered",
      recovery: { failures: 2, since: formatTime(at(1)), verdict: "Failed" },
      closesAlert: true,
    });
  });

  it("a late Missed after a newer success alerts but begins no streak, and its rerun closes the alert", () => {
    const late = count(count({}, run("Succeeded", 2)).streak, run("Missed", 1));
    expect(late).toMatchObject({ streak: { consecutiveFailures: 0 }, tidings: { isAlert: true } });
    expect(count(late.streak, { ...run("Succeeded", 1), trigger: "Rerun" }).tidings.closesAlert).toBe(true);
  });

  it("a late success after a newer failure is a success, but recovers nothing", () => {
    const { streak, tidings } = count(failing, { ...run("Succeeded", 1), endTime: formatTime(at(8)) });
    expect(streak).toMatchObject({ consecutiveFailures: 2, isAlertOpen: true, lastSuccessTime: formatTime(at(8)) });
    expect(tidings.isAlert || tidings.closesAlert).toBeFalsy();
  });

  it("a silenced failure is counted, and alerted once the silence ends", () => {
    const { streak, tidings } = count({}, run("Failed", 0), true);
    expect(tidings).toMatchObject({ isAlert: false, isSilenced: true });
    expect(warnIfStillFailing(streak, spec, at(10)).tidings).toMatchObject({
      notice: "StillFailing",
      standing: { consecutiveFailures: 1 },
    });
    expect(
      warnIfStillFailing(streak, { alerts: alertsSchema.parse({ afterFailures: 2 }) }, at(10)).tidings,
    ).toBeUndefined();
  });

  it("a failure that came and went in a silence leaves nothing to tell", () => {
    const { streak, tidings } = count(count({}, run("Failed", 0), true).streak, run("Succeeded", 1), true);
    expect(tidings.isAlert || tidings.closesAlert).toBeFalsy();
    expect(warnIfStillFailing(streak, spec, at(10)).tidings).toBeUndefined();
  });

  it("the lack of a success is alerted once, and again after the next success", () => {
    expect(noSuccessTimeOf({}, spec, NOON)).toBe(at(10));
    const warned = warnOfNoSuccess({}, NOON, at(10)).streak;
    expect(noSuccessTimeOf(count(warned, run("Failed", 11)).streak, spec, NOON)).toBe(Infinity);
    const { streak, tidings } = count(warned, run("Succeeded", 12));
    expect(tidings.recovery).toEqual({ failures: 0, since: formatTime(NOON) });
    expect(noSuccessTimeOf(streak, spec, NOON)).toBe(at(22));
  });

  it.for<[object, number[], number | undefined]>([
    [{}, [10], undefined],
    [{ slowFactor: 3 }, [], undefined],
    [{ slowFactor: 3 }, [10, 900, 20], 60],
    [{ slowFactor: 1.5 }, [10, 11], 16],
    [{ slowFactor: 3 }, [0], 3],
    [{ slowFactor: 3, slowAfterSeconds: 20 }, [10], 20],
    [{ slowFactor: 3, slowAfterSeconds: 40 }, [10], 30],
  ])("with %j and successes of %j s, a run is slow after %j s", ([alerts, durations, seconds]) => {
    const taking = (verdict: Verdict, seconds: number) => ({
      ...run(verdict, 0),
      startTime: formatTime(NOON - seconds * 1000),
    });
    const history = [taking("Failed", 5000), ...durations.map((duration) => taking("Succeeded", duration))];
    expect(slownessOf({ alerts: alertsSchema.parse(alerts) }, history)?.after).toBe(seconds && seconds * 1000);
  });
});

describe("whatever the verdicts and the settings", () => {
  const SETTINGS = { seed: 20270601, numRuns: 1000 };
  const counted = fc.constantFrom<Verdict>("Succeeded", "Failed", "Missed", "Unknown");
  const verdicts = fc.array(fc.oneof(counted, fc.constant<Verdict>("Skipped")));
  const settings = fc.record({
    afterFailures: fc.integer({ min: 1, max: 4 }),
    repeatSeconds: fc.nat(300),
    onRecovery: fc.boolean(),
  });

  it("the streak is the failures since the last success", () => {
    const property = fc.property(verdicts, settings, (verdicts, alerts) => {
      const since = verdicts.slice(verdicts.lastIndexOf("Succeeded") + 1).filter((verdict) => verdict !== "Skipped");
      expect(play(verdicts, alerts).streak.consecutiveFailures ?? 0).toBe(since.length);
    });
    fc.assert(property, SETTINGS);
  });

  it("older occurrences alert as the newest would, except that only a catch-up recovers", () => {
    const property = fc.property(verdicts, settings, (verdicts, alerts) => {
      const later = { countedUpTo: formatTime(at(1000)) };
      expect(play(verdicts, alerts, later, "CatchUp").told).toEqual(play(verdicts, alerts).told);
      for (const trigger of ["Schedule", "Backfill"] as const) {
        const older = play(verdicts, alerts, later, trigger);
        expect(older.told).toEqual(play(verdicts, { ...alerts, onRecovery: false }).told);
        expect(older.streak.consecutiveFailures ?? 0).toBe(0);
      }
    });
    fc.assert(property, SETTINGS);
  });

  it("a backfill or a rerun of an older occurrence is told of, but changes no streak and recovers nothing", () => {
    const property = fc.property(
      verdicts,
      counted,
      counted,
      fc.integer({ min: 1, max: 500 }),
      settings,
      fc.constantFrom("Backfill", "Rerun"),
      (earlier, newest, verdict, age, alerts, trigger) => {
        const { streak } = play([...earlier, newest], alerts);
        const older: Run = { ...run(verdict, earlier.length - age), trigger };
        const after = countVerdict(structuredClone(streak), older, {
          spec: { alerts: alertsSchema.parse(alerts) },
          now: at(earlier.length + 1),
        });
        expect({ ...after.streak, backfillFailures: undefined, isAlertOpen: streak.isAlertOpen }).toEqual(streak);
        expect(after.tidings).toEqual({ run: older, isAlert: expect.any(Boolean), isOfThePast: true });
        if (verdict === "Succeeded") expect(after.tidings.isAlert).toBe(false);
      },
    );
    fc.assert(property, SETTINGS);
  });
});

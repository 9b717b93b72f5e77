import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { countVerdict, type Streak } from "../../../core/policy/alerts.js";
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
      { alerts: alertsSchema.parse(alerts) },
      at(minute),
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
    expect(countVerdict({}, { ...run("Missed", 0), count: 3 }, spec, NOON)).toMatchObject({
      streak: { consecutiveFailures: 3 },
      tidings: { isAlert: true },
    });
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

  it("older occurrences alert as the newest would, except that a backfill recovers nothing", () => {
    const property = fc.property(verdicts, settings, (verdicts, alerts) => {
      const later = { countedUpTo: formatTime(at(1000)) };
      expect(play(verdicts, alerts, later, "CatchUp").told).toEqual(play(verdicts, alerts).told);
      expect(play(verdicts, alerts, later, "Backfill").told).toEqual(
        play(verdicts, { ...alerts, onRecovery: false }).told,
      );
    });
    fc.assert(property, SETTINGS);
  });

  it("a backfill of an older occurrence is told of, but changes no streak and recovers nothing", () => {
    const property = fc.property(
      verdicts,
      counted,
      counted,
      fc.integer({ min: 1, max: 500 }),
      settings,
      (earlier, newest, verdict, age, alerts) => {
        const { streak } = play([...earlier, newest], alerts);
        const older: Run = { ...run(verdict, earlier.length - age), trigger: "Backfill" };
        const after = countVerdict(
          structuredClone(streak),
          older,
          { alerts: alertsSchema.parse(alerts) },
          at(earlier.length + 1),
        );
        expect({ ...after.streak, backfillFailures: undefined }).toEqual(streak);
        expect(after.tidings).toEqual({ run: older, isAlert: expect.any(Boolean), isOfThePast: true });
        if (verdict === "Succeeded") expect(after.tidings.isAlert).toBe(false);
      },
    );
    fc.assert(property, SETTINGS);
  });
});

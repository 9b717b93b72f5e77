// The small rules of core/policy. The history and the alerts have files of their own.
import { expect, test } from "vitest";
import { catchUpRule, mayCatchUp } from "../../../core/policy/catch-up.js";
import { COALESCED, lockHeld, lostResult, missed, paused } from "../../../core/policy/outcomes.js";
import { addressesFor } from "../../../core/policy/recipients.js";
import { pauseOf, stateOf } from "../../../core/policy/state.js";

test.for([
  [false, false, true, "Active"],
  [false, true, true, "Disabled"],
  [true, false, true, "Suspended"],
  [true, true, true, "Suspended"],
  [true, true, false, "NotReady"],
  [false, false, false, "NotReady"],
] as const)("suspended: %s, disabled: %s and ready: %s is %s", ([isSuspended, isDisabled, isReady, state]) => {
  expect(stateOf(pauseOf(isSuspended, isDisabled), isReady)).toBe(state);
});

test.for([
  [missed("late"), true],
  [lockHeld("work-1"), true],
  [paused("SchedulingDisabled"), true],
  [paused("Suspended"), false],
  [COALESCED, false],
  [lostResult("gone"), false],
] as const)("%j may be caught up: %s", ([outcome, may]) => {
  expect(mayCatchUp(outcome)).toBe(may);
});

test.for([
  ["None", 0, "LockHeld"],
  ["Latest", 1, "Coalesced"],
  ["All", 100, "DeadlinePassed"],
] as const)("after a held lock, %s runs up to %i, and the rest are %s", ([policy, runs, reason]) => {
  expect(catchUpRule(policy, lockHeld("work-1"))).toMatchObject({ runs, rest: { reason } });
});

test("an alert adds emailOnFailure, and nobody is mailed twice", () => {
  const spec = { email: ["Team@example.com"], emailOnFailure: ["team@example.com", "oncall@example.com"] };
  expect(addressesFor(spec, false)).toEqual(["Team@example.com"]);
  expect(addressesFor(spec, true)).toEqual(["team@example.com", "oncall@example.com"]);
  expect(addressesFor({}, true)).toEqual([]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { admit } from "../../../core/decision/admission/admit.js";
import { formatTime, MINUTE } from "../../../core/time.js";
import { NOON } from "../../support/objects.js";

const FULL = { reason: "Lock", message: "It waits for the lock ledger." };
const QUOTA = { reason: "Refused", message: "exceeded quota" };
const LIMITS = { capacity: 1, full: FULL, catchUp: "None", startingDeadline: 5 * MINUTE, pendingTimeout: 10 * MINUTE };

function applicant(trigger: string, minutesAgo = 0, { run = {}, ...rest } = {}) {
  const scheduledTime = formatTime(NOON - minutesAgo * MINUTE);
  return { run: { state: "atGate", trigger, scheduledTime, ...run }, holders: [], rivalsAhead: 0, ...rest };
}

/** Each answer in one word, in the order of the applicants. */
function answers(applicants, limits = {}) {
  return admit(applicants, { ...LIMITS, ...limits }, NOON).map(
    ({ answer: { type, wait, outcome } }) => wait?.reason ?? outcome?.reason ?? type,
  );
}

const held = { holders: ["other-1"] };
const [latest, all] = [{ catchUp: "Latest" }, { catchUp: "All" }];

test.for([
  ["a free lock", [applicant("Schedule")], {}, ["admit"]],
  ["a held lock", [applicant("Schedule", 0, held), applicant("Manual", 0, held)], {}, ["LockHeld", "Lock"]],
  ["a held lock, with catch-up", [applicant("CatchUp", 90, held)], latest, ["Lock"]],
  ["a rival that is ahead", [applicant("Schedule", 0, { rivalsAhead: 1 })], {}, ["Lock"]],
  [
    "each kind of run",
    ["Backfill", "Schedule", "Manual"].map((kind) => applicant(kind)),
    {},
    ["Lock", "Lock", "admit"],
  ],
  ["a pause", [applicant("Schedule"), applicant("Manual")], { pause: "Suspended" }, ["Suspended", "admit"]],
  ["a pause, with catch-up", [applicant("CatchUp")], { ...all, pause: "SchedulingDisabled" }, ["Paused"]],
  [
    "a deadline",
    ["Schedule", "Manual", "Backfill"].map((kind) => applicant(kind, 5)),
    {},
    ["DeadlinePassed", "DeadlinePassed", "admit"],
  ],
  ["a later occurrence", [applicant("CatchUp", 1), applicant("CatchUp")], latest, ["Coalesced", "admit"]],
  [
    "a backlog without a lock",
    [applicant("CatchUp"), applicant("CatchUp", 1)],
    { ...all, capacity: Infinity },
    ["Queue", "admit"],
  ],
  [
    "three slots, one of them held",
    [3, 2, 1].map((age) => applicant("Manual", age, held)),
    { capacity: 3 },
    ["admit", "admit", "Lock"],
  ],
  ["three slots, two of them held", [applicant("Schedule", 0, { holders: ["a", "b"] })], { capacity: 3 }, ["admit"]],
  ["a refusal", [applicant("Schedule", 0, { lacks: QUOTA })], {}, ["Refused"]],
  [
    "a refusal that has lasted",
    [applicant("CatchUp", 11, { lacks: QUOTA, run: { refusedSince: formatTime(NOON - 10 * MINUTE) } })],
    all,
    ["NeverStarted"],
  ],
  [
    "a refusal, and then a later occurrence",
    [applicant("CatchUp", 1, { run: { waiting: QUOTA } }), applicant("CatchUp")],
    latest,
    ["DeadlinePassed", "admit"],
  ],
])("with %s", ([, applicants, limits, expected]) => {
  expect(answers(applicants, limits)).toEqual(expected);
});

test("each run gets an answer, each wait and drop has its reason, and no more are admitted than there is room for", () => {
  const run = fc.tuple(fc.constantFrom("Schedule", "CatchUp", "Manual", "Backfill"), fc.nat(8));
  const limits = fc.record({
    capacity: fc.constantFrom(1, 2, 3, Infinity),
    catchUp: fc.constantFrom("None", "Latest", "All"),
    pause: fc.constantFrom(undefined, "Suspended"),
  });
  const property = fc.property(fc.array(run), fc.nat(3), limits, (runs, holding, chosen) => {
    const holders = Array(holding).fill("other");
    const words = answers(
      runs.map(([trigger, age]) => applicant(trigger, age, { holders })),
      chosen,
    );
    expect(words.filter((word) => word === "wait" || word === "drop")).toEqual([]);
    const [admitted, room] = [words.filter((word) => word === "admit").length, Math.max(0, chosen.capacity - holding)];
    expect(admitted).toBeLessThanOrEqual(room);
    if (words.includes("Lock")) expect(admitted).toBe(room);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

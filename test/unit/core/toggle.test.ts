import { expect, test } from "vitest";
import { authorOf, signature } from "../../../core/authors.js";
import { Zone } from "../../../core/calendar/zone.js";
import { findSilence } from "../../../core/silence.js";
import { findDisabled, resumptionOf } from "../../../core/toggle.js";
import { NOON } from "../../support/objects.js";

const KEY = "cronward.dev/scheduling-disabled";
const [UNTIL, SILENCED] = [`${KEY}-until`, "cronward.dev/silenced-until"];
const reading = { zone: Zone.named("Europe/Berlin"), now: NOON, areNamesVerified: true };
const object = (annotations: object) => ({ uid: "1", annotations });
const reasonOf = (annotations: object) => findDisabled({ job: object(annotations) }, reading).disabled?.reason;

test.for(["false", "No", "OFF", "0", " false\n"])("%j does not disable", (value) => {
  expect(reasonOf({ [KEY]: value })).toBeUndefined();
});

test.for(["true", "", "not now"])("%j disables, under either key", (value) => {
  expect(reasonOf({ [KEY]: value })).toBe(value);
  expect(reasonOf({ [KEY]: "false", "scheduling-disabled": value })).toBe(value);
});

test("a narrower level cannot enable what a wider one disables", () => {
  const levels = { cluster: object({}), namespace: object({ [KEY]: "migration" }), job: object({ [KEY]: "false" }) };
  expect(findDisabled(levels, reading).disabled).toEqual({ level: "namespace", reason: "migration" });
});

test.for([
  ["2027-06-01T12:00:01Z", "2027-06-01T12:00:01Z"],
  [" 2027-06-01t15:00:00.9z\r\n", "2027-06-01T15:00:00Z"],
  ["2027-06-01 15:00", "2027-06-01T13:00:00Z"],
  ["2027-06-01", "2027-06-01T22:00:00Z"],
  ["9999-12-31", "9999-01-01T00:00:00Z"],
  ["2027-06-01T12:00:00Z", undefined],
  ["2027-06-01T13:30", undefined],
])("at noon, a pause or a silence until %j lasts until %s", ([value, until]) => {
  const job = object({ [UNTIL]: value, [SILENCED]: value });
  expect(findDisabled({ job }, reading)).toEqual({
    disabled: until && { level: "job", reason: "true", until },
    complaints: [],
  });
  expect(findSilence(job, reading)).toEqual({ silence: until && { until }, complaints: [] });
});

test.for(["", "2h", "tomorrow", "false", "2020-02-30", "2020-01-01T25:00Z", "1700000000"])(
  "with the end %j the pause holds, the silence does not, and each says why",
  (value) => {
    const job = object({ [UNTIL]: value, [SILENCED]: value });
    expect(findDisabled({ job }, reading)).toEqual({
      disabled: { level: "job", reason: "true" },
      complaints: [expect.stringContaining(`${UNTIL}: "${value}" is no time.`)],
    });
    expect(findSilence(job, reading)).toEqual({
      complaints: [expect.stringContaining(`${SILENCED}: "${value}" is no time.`)],
    });
  },
);

test("a job resumes with the last of its pauses, and one that has expired shortens no other", () => {
  const [soon, late, past] = ["2027-06-02T00:00:00Z", "2027-06-03T00:00:00Z", "2027-01-01T00:00:00Z"];
  const endOf = (cluster: object, job: object) => {
    const { disabled } = findDisabled({ cluster: object(cluster), job: object(job) }, reading);
    return disabled ? (resumptionOf(disabled) ?? "never") : "now";
  };
  expect(endOf({ [UNTIL]: soon }, { [UNTIL]: late })).toBe(late);
  expect(endOf({ [UNTIL]: soon }, { [KEY]: "true" })).toBe("never");
  expect(endOf({}, { [KEY]: "true", [UNTIL]: past })).toBe("never");
  expect(endOf({}, { [KEY]: "false", [UNTIL]: past })).toBe("now");
});

test("a name counts only beside the value and on the object that it was written for", () => {
  const signed = (value: string, uid = "1") =>
    object({ [KEY]: "upgrade", [`${KEY}-by`]: signature("ann", uid, value) });
  expect(authorOf(signed("upgrade"), KEY, true)).toBe("ann");
  expect(authorOf(signed("upgrade"), KEY, false)).toBe("ann (unverified)");
  expect(authorOf(signed("true"), KEY, true)).toBeUndefined();
  expect(authorOf(signed("upgrade", "2"), KEY, true)).toBeUndefined();
});

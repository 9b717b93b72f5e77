import { expect, test } from "vitest";
import { disabledReason, findDisabled } from "../../../core/toggle.js";

const KEY = "cronward.dev/scheduling-disabled";

test.for(["false", "No", "OFF", "0", " false\n"])("%j does not disable", (value) => {
  expect(disabledReason({ [KEY]: value })).toBeUndefined();
});

test.for(["true", "", "not now"])("%j disables, under either key", (value) => {
  expect(disabledReason({ [KEY]: value })).toBe(value);
  expect(disabledReason({ [KEY]: "false", "scheduling-disabled": value })).toBe(value);
});

test("a narrower level cannot enable what a wider one disables", () => {
  const levels = { cluster: {}, namespace: { [KEY]: "migration" }, job: { [KEY]: "false" } };
  expect(findDisabled(levels)).toEqual({ level: "namespace", reason: "migration" });
});

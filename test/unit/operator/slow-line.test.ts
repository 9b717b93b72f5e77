import { expect, test, vi } from "vitest";
import { SlowLine } from "../../../operator/delivery/slow-line.js";

test("parcels that were turned down take turns, and all go once one gets through", ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const tried = [];
  const line = new SlowLine(
    (label) => label !== "deleted",
    (label) => tried.push(label),
  );
  for (const label of ["deleted", "hopeless", "b", "c", "d"]) line.join(label);

  vi.advanceTimersByTime(14_999);
  expect(tried).toEqual([]);
  vi.advanceTimersByTime(1);
  line.join("hopeless");
  line.noteDelivered("a new mail");
  vi.advanceTimersByTime(15_000);
  expect(tried).toEqual(["hopeless", "b"]);

  line.noteDelivered("b");
  line.join("hopeless");
  line.noteDelivered("c");
  expect(tried.slice(2)).toEqual(["c", "d", "hopeless"]);
  vi.advanceTimersByTime(600_000);
  expect([tried.slice(5), vi.getTimerCount()]).toEqual([["hopeless"], 0]);
});

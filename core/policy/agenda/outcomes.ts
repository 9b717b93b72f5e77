// The verdicts of occurrences that an agenda keeps from running. None of them is ever caught up.
import type { Outcome } from "../outcomes.js";
import { formatDate } from "./dates.js";
import { MOVE_LIMIT_DAYS } from "./day.js";

export function excepted(exception: string): Outcome {
  return { verdict: "Skipped", reason: "Excepted", message: `It falls ${exception}.` };
}

export function calendarMissing(cause: string): Outcome {
  return {
    verdict: "Missed",
    reason: "CalendarMissing",
    message: `Its day may be excepted, so it did not run. ${cause}`,
  };
}

/** For an occurrence that was due, and had not started when it became excepted. It is too late to move it. */
export function exceptedSince(exception: string, wouldMove: boolean): Outcome {
  const message = `It falls ${exception}. That was added after it came due${wouldMove ? ", too late to move it" : ""}.`;
  return { verdict: wouldMove ? "Missed" : "Skipped", reason: "Excepted", message };
}

export const OUT_OF_BOUNDS_SINCE: Outcome = {
  verdict: "Skipped",
  reason: "ScheduleChanged",
  message: "notBefore or notAfter was edited before it started.",
};

/** What can keep an excepted occurrence from running on the nearest allowed day. */
export type Hindrance = "notFound" | "outOfBounds" | "past" | "taken";

/** @param exception None for one that had been moved, and was hindered by a later edit. */
export function notMoved(exception: string | undefined, hindrance: Hindrance, date = 0): Outcome {
  const cause = exception ? `It falls ${exception}.` : "It was excepted, and had been moved.";
  const nearest = `${cause} The nearest allowed day, ${formatDate(date)},`;
  const missed = (message: string): Outcome => ({ verdict: "Missed", reason: "Excepted", message });
  switch (hindrance) {
    case "notFound":
      return missed(`${cause} No day within ${MOVE_LIMIT_DAYS} days allows its time.`);
    case "outOfBounds":
      return missed(`${nearest} is outside notBefore and notAfter.`);
    case "past":
      return missed(`${nearest} had passed before it could be moved there.`);
    case "taken":
      return { verdict: "Skipped", reason: "Coalesced", message: `${nearest} has another occurrence at that time.` };
  }
}

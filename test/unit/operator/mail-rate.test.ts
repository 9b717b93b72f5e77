import { expect, test } from "vitest";
import { MailRate } from "../../../operator/delivery/mail-rate.js";

test("each namespace has its own rate, a retry costs nothing, and what is held stays held into the next period", () => {
  const rate = new MailRate({ mails: 2, seconds: 60 }, () => true);
  const decide = (now: number, ...labels: string[]) => labels.map((label) => rate.decide("shop", label, now));
  expect(decide(0, "a", "a", "b", "c", "c")).toEqual(["send", "send", "send", "hold", "held"]);
  expect(rate.decide("other", "x", 0)).toBe("send");
  expect(decide(59_999, "d")).toEqual(["hold"]);
  expect(decide(60_000, "e", "a", "c", "f", "g")).toEqual(["send", "send", "held", "send", "hold"]);
  expect(rate.held("shop")).toEqual(["c", "d", "g"]);
});

import { expect, test } from "vitest";
import { Calendar } from "../../../core/calendar/calendar.js";
import { memberOf } from "../../../core/chain-members.js";
import { whereToResume } from "../../../core/policy/chain/resume.js";
import { diamond, failed, MONDAY, ruledOut, succeeded, TUESDAY } from "../../support/chains.js";

const [ok, bad, out] = [[succeeded()], [failed()], [ruledOut()]];
const SUNDAY = "2027-05-30T07:00:00Z";
const missedThrice = failed(TUESDAY, { verdict: "Missed", count: 3, firstScheduledTime: SUNDAY });
const beingRerun = { runs: bad, active: [{ scheduledTime: TUESDAY }] };

test.for([
  ["the step that failed", [ok, bad, ok, out], TUESDAY, ["invoice"]],
  ["both sides of a diamond", [ok, bad, bad, out], TUESDAY, ["invoice", "ledger"]],
  ["the topmost, also above a success", [bad, ok, ok, bad], TUESDAY, ["extract"]],
  ["the latest time, however far down", [[...ok, failed(MONDAY)], ok, ok, bad], TUESDAY, ["report"]],
  ["an earlier time, once a rerun has succeeded", [ok, [...ok, ...bad], [failed(MONDAY)]], MONDAY, ["ledger"]],
  ["a time inside an entry for several", [[...ok, missedThrice]], MONDAY, ["extract"]],
  ["the side that is not being rerun", [ok, beingRerun, bad, out], TUESDAY, ["ledger"]],
  ["nothing after a success", [ok, ok, ok, ok]],
  ["nothing whose end is unknown", [ok, [failed(TUESDAY, { verdict: "Unknown" })], ok, out]],
])("a chain resumes at %s", ([, statuses, time, names]) => {
  const [head, ...below] = diamond(...statuses).map(memberOf);
  const found = whereToResume(head, below, Calendar.of(head.spec));
  expect([found?.time, found?.steps.map(({ name }) => name)]).toEqual([time, names]);
});

import { expect, test } from "vitest";
import { comingExceptionsOf } from "../../../../dashboard/job/exceptions.js";
import { Agenda } from "../../../../core/policy/agenda/agenda.js";
import { formatTime } from "../../../../core/time.js";
import { ApiError } from "../../../../kube/api-error.js";
import { NOON } from "../../../support/objects.js";
import { jobIn } from "../serving/fixture.js";

const HOLIDAYS = {
  days: [
    { date: "2027-06-03", name: "Founders' Day" },
    { date: "2027-12-24", to: "2027-12-26", name: "Christmas" },
  ],
};

/** The job has the note that the operator would take. NOON is on Tuesday, 2027-06-01. */
function comingFor(fields, find = async () => ({ spec: HOLIDAYS })) {
  const timing = { schedule: fields.schedule ?? "0 9 * * *", timeZone: "Europe/Berlin" };
  const job = jobIn("shop", "report", { ...timing, ...fields });
  const era = { ...timing, since: formatTime(NOON), agenda: Agenda.of(timing, job.spec, () => HOLIDAYS).note(NOON) };
  const head = { ...job, status: { ledger: { watermark: era.since, eras: [era] } } };
  return comingExceptionsOf({ client: { find }, operatorNamespace: async () => "cronward" }, head, NOON);
}

test("weekends and a range of days each take one entry, and days have their names", async () => {
  const { entries } = await comingFor({
    except: [{ calendar: "holidays" }, { during: "* * * * 6,0", name: "weekend" }],
  });
  expect(entries).toMatchObject([
    { first: "2027-06-03T07:00:00Z", count: 1, verdict: "Skipped", message: expect.stringContaining("Founders' Day") },
    { first: "2027-06-05T07:00:00Z", count: 102, message: expect.stringContaining("(weekend)") },
    { first: "2027-12-24T08:00:00Z", last: "2027-12-26T08:00:00Z", count: 3 },
  ]);
});

test.for([
  ["NextDay", "2027-06-04T07:00:00Z"],
  ["PreviousDay", "2027-06-02T07:00:00Z"],
])("with %s, a run moves to %s", async ([whenExcepted, movedTo]) => {
  const { entries } = await comingFor({ schedule: "0 9 * * 4", except: [{ calendar: "holidays" }], whenExcepted });
  expect(entries).toMatchObject([{ first: "2027-06-03T07:00:00Z", movedTo, verdict: undefined }]);
});

test("without the right to read a Calendar, its days are still listed", async () => {
  const refuse = () => Promise.reject(new ApiError(403, "Forbidden"));
  expect(await comingFor({ except: [{ calendar: "holidays" }] }, refuse)).toMatchObject({
    entries: [{ message: "It falls on 2027-06-03, which is excepted." }, { count: 3 }],
    unread: ["holidays"],
  });
});

test("a long list is cut, and says so", async () => {
  const except = ["03", "05", "07", "09", "11", "13", "15"].map((day) => ({ date: `2027-06-${day}` }));
  const { entries, isCut } = await comingFor({ except });
  expect([entries.length, isCut]).toEqual([6, true]);
});

import { expect, test } from "vitest";
import { Calendar } from "../../../core/calendar/calendar.js";
import { inWords, trapsOf } from "../../../core/calendar/describe.js";

test.for([
  ["*/90 * * * *", "Every hour", /just minute 0/],
  ["*/45 * * * *", "At 0 and 45 minutes past the hour", /does not divide the hour/],
  ["50/15 * * * *", "At 50 minutes past the hour", /just minute 50/],
  ["10-30/70 * * * *", "At 10 minutes past the hour", /just minute 10/],
  ["0 */36 * * *", "At 00:00", /just hour 0/],
  ["0 */9 * * *", "At 00:00, 09:00 and 18:00", /does not divide the day/],
  ["0 0 */14 * *", "At 00:00, on day 1, 15, and 29 of the month", /does not divide the month/],
  ["0 0 */45 * *", "At 00:00, on day 1 of the month", /just day of the month 1/],
  ["0 0 1 */5 *", "At 00:00, on day 1 of the month, only in January, June, and November", /does not divide the year/],
  ["0 0 * * */4", "At 00:00, only on Sunday and Thursday", /does not divide the week/],
  ["0 0 1 * +*/14", "At 00:00, on day 1 of the month, only on Sunday", /just weekday 0/],
  ["*/15 * * * *", "Every 15 minutes", /^$/],
  ["*/60 * * * *", "Every 60 minutes", /^$/],
  ["0 9-17/5 * * *", "On the hour, every 5 hours, between 09:00 and 17:00", /^$/],
  ["0 22-4/5 * * *", "On the hour, every 5 hours, between 22:00 and 04:00", /^$/],
])("%s is: %s", ([schedule, words, trap]) => {
  const calendar = Calendar.of({ schedule, timeZone: "UTC" });
  expect([inWords(calendar), trapsOf(calendar, 0).join()]).toEqual([words, expect.stringMatching(trap)]);
});

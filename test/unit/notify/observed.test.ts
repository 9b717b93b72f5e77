// What mail and the channels say of a job that only observes its CronJob.
import { expect, test } from "vitest";
import { notificationsFor } from "../../../core/policy/notifications.js";
import { composeMail } from "../../../notify/mail.js";
import { renderPagerDuty } from "../../../notify/pagerduty.js";
import { failedRun, reportOf } from "./report.js";

const { scheduledTime, trigger, jobName } = failedRun;
const stuck = {
  notice: "Stuck",
  run: { scheduledTime, trigger, jobName, message: "The run has not started after 10m. Its image cannot be pulled." },
};
const gone = { notice: "CronJobGone", run: { scheduledTime, trigger, message: "The CronJob is gone. Apply it." } };

test.for([
  [stuck, "Stuck - The run has not started after 10m", /pulled.\nRun: +cleanup-29538900\n.*\nScheduled: 2026-03-01T03/],
  [
    gone,
    "CronJobGone - its CronJob has been deleted, so it does not run",
    /Apply it.\nWas due: 2026-03-01T03:00:00Z\n\n/,
  ],
])("the subject and the facts of a warning: %#", ([warning, subject, facts]) => {
  const mail = composeMail(reportOf(warning));
  expect(mail.subject).toBe(`[cronward] shop/cleanup: ${subject}`);
  expect(mail.text).toMatch(facts);
});

test.for([stuck, gone])("$notice opens the incident that a success resolves, and is no heartbeat", (warning) => {
  const eventOf = (notification) => JSON.parse(renderPagerDuty(reportOf(notification), "key"));
  const { dedup_key } = eventOf({ run: { ...failedRun, verdict: "Succeeded" } });
  expect(eventOf(warning)).toMatchObject({
    dedup_key,
    event_action: "trigger",
    payload: { severity: "error", class: warning.notice },
  });

  const recipients = { channels: ["alerts", "runs", "heartbeat", "incidents"] };
  const told = notificationsFor(recipients, { uid: "1", hearingOf: (name) => name }, { ...warning, isAlert: true });
  expect(told.map(({ channel }) => channel)).toEqual(["alerts", "runs", "incidents"]);
});

import { expect, test } from "vitest";
import { notificationsFor } from "../../../core/policy/notifications.js";
import { OUTBOX_LIMIT, owe, withoutDelivered } from "../../../core/policy/outbox.js";
import { mayMail } from "../../../core/policy/recipients.js";

const notification = (id: number, verdict = "Failed") => ({
  id: String(id),
  to: ["a@example.com", "b@example.com"],
  run: { scheduledTime: `time-${id}`, trigger: "Schedule", verdict },
});

test("a full outbox folds further runs into a digest that counts them all", () => {
  const many = Array.from({ length: OUTBOX_LIMIT + 9 }, (_, id) => notification(id, id % 2 ? "Failed" : "Succeeded"));
  const outbox = many.reduce(owe, []);
  expect(outbox).toHaveLength(OUTBOX_LIMIT);
  expect(outbox.at(-1)).toMatchObject({
    run: many.at(-1).run,
    digest: { since: `time-${OUTBOX_LIMIT - 1}`, verdicts: { Failed: 5, Succeeded: 5 } },
  });
  expect(many.map(({ id }) => id)).not.toContain(outbox.at(-1).id);
});

test("only those who neither got nor refused a notification stay owed", () => {
  const receipts = new Map([
    ["1", { delivered: ["a@example.com"], refused: [] }],
    ["2", { delivered: ["a@example.com"], refused: ["b@example.com"] }],
  ]);
  expect(
    withoutDelivered(
      [1, 2, 3].map((id) => notification(id)),
      receipts,
    ),
  ).toEqual([{ ...notification(1), to: ["b@example.com"] }, notification(3)]);
});

test.for([
  ["Ann@Example.COM", true],
  ["ann@eu.corp.test", true],
  ["ann@corp.test", false],
  ["ann@evilcorp.test", false],
  ["ann@example.com.evil.test", false],
  ["ann%evil.test@example.com", false],
  ["evil.test!ann@example.com", false],
])("with example.com and *.corp.test allowed, %s may be mailed: %s", ([address, allowed]) => {
  expect(mayMail(address, ["example.com", "*.corp.test"])).toBe(allowed);
});

test("the outbox stays within its limit while one of two recipients keeps failing", () => {
  let outbox = [];
  for (let id = 0; id < 3 * OUTBOX_LIMIT; id++) {
    outbox = withoutDelivered(
      owe(outbox, notification(id)),
      new Map([[String(id), { delivered: ["a@example.com"], refused: [] }]]),
    );
  }
  expect(outbox).toHaveLength(OUTBOX_LIMIT);
  expect(outbox.at(-1)).toMatchObject({
    to: ["b@example.com"],
    digest: { verdicts: { Failed: 2 * OUTBOX_LIMIT + 1 } },
  });
});

test.for([
  [{}, ["email", "heartbeat", "runs"]],
  [{ isOfThePast: true }, ["email", "runs"]],
  [{ isAlert: true }, ["email", "emailOnFailure", "alerts", "heartbeat", "incidents", "runs"]],
  [{ isAlert: true, notice: "Slow" }, ["email", "emailOnFailure", "alerts", "incidents", "runs"]],
  [{ isSilenced: true }, ["heartbeat"]],
  [{ closesAlert: true }, ["email", "heartbeat", "incidents", "runs"]],
])("%j is owed to %j", ([tidings, owed]) => {
  const channels = ["alerts", "heartbeat", "incidents", "runs"];
  const recipients = { email: ["email"], emailOnFailure: ["emailOnFailure"], channels };
  const audience = { uid: "1", hearingOf: (channel) => channel };
  const notifications = notificationsFor(recipients, audience, {
    run: notification(1).run,
    isAlert: false,
    ...tidings,
  });
  expect(notifications.flatMap(({ to }) => to)).toEqual(owed);
});

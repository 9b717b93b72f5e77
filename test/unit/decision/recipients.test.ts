import { expect, test } from "vitest";
import { findDefaultRecipients } from "../../../core/decision/report/recipients.js";
import { scheduledJob } from "../../support/objects.js";

const installation = {
  channels: { pager: {}, chat: {}, private: { namespaces: ["bank"] } },
  fallback: { emailOnFailure: ["all@example.com"], channels: ["pager", "private"] },
};
const FALLBACK = { source: "chart", emailOnFailure: ["all@example.com"], channels: ["pager"] };

function find(addresses?: string, channels?: string, spec = {}) {
  const annotations = { "cronward.dev/email-on-failure": addresses, "cronward.dev/channels": channels };
  return findDefaultRecipients({
    scheduledJob: scheduledJob(spec),
    toggles: { namespace: { annotations } },
    installation,
  });
}

test.for([{ email: ["a@example.com"] }, { emailOnFailure: ["a@example.com"] }, { alerts: { channels: ["chat"] } }])(
  "a job with %j gets no default",
  (spec) => expect(find("team@example.com", "pager", spec)).toEqual({ complaints: [] }),
);

test.for([
  "a@example.com,b@example.com",
  " a@example.com; b@example.com,\r\n",
  "a@example.com\n\tb@example.com a@example.com",
])("the namespace's list %j goes before the fallback", (list) => {
  const defaults = { source: "namespace", emailOnFailure: ["a@example.com", "b@example.com"], channels: ["chat"] };
  expect(find(list, "chat")).toEqual({ defaults, complaints: [] });
});

test("the fallback has only the channels that the namespace may use", () => {
  expect(find()).toEqual({ defaults: FALLBACK, complaints: [] });
});

test("a mistake costs only its entry, and is named", () => {
  expect(find("a@example.com, oncall")).toMatchObject({
    defaults: { emailOnFailure: ["a@example.com"] },
    complaints: [expect.stringContaining('"oncall" is not a mail address')],
  });
  expect(find("oncall", "private")).toEqual({
    defaults: FALLBACK,
    complaints: [expect.any(String), expect.any(String)],
  });
});

import { expect, test } from "vitest";
import { decide } from "../../../core/decision/decide.js";
import { samplesOf } from "../../../core/decision/report/test-alert.js";
import { NOON, observationOf, RUNNER, scheduledJob, stored } from "../../support/objects.js";

const installation = {
  runner: RUNNER,
  allowedDomains: ["example.com"],
  channels: { chat: { hears: "alerts" }, theirs: { hears: "alerts", namespaces: ["elsewhere"] } },
};
const SPEC = {
  schedule: "manual",
  email: ["ann@example.com"],
  emailOnFailure: ["ANN@example.com", "bob@example.com", "eve@example.org"],
  alerts: { channels: ["chat"] },
};

/** Makes the decision's writes until it has none, and gives the job as it is then. */
function settle(world, changes = {}) {
  Object.assign(world, changes);
  for (;;) {
    const { write } = decide(observationOf(world.job, { ...world, installation }), NOON);
    if (!write) return world.job;
    if (write.kind === "writeStatus") world.job = { ...world.job, status: write.status };
    else world.cronJob = { ...write.manifest, metadata: stored("report", NOON, write.manifest.metadata) };
  }
}

const asking = (job, value: string) => ({
  job: { ...job, metadata: { ...job.metadata, annotations: { "cronward.dev/test-alert": value } } },
});

test("a test alert goes once to whoever may be told, and changes nothing else", () => {
  const world = { job: scheduledJob(SPEC) };
  const before = settle(world).status;
  const [mail, chat] = samplesOf(settle(world, asking(world.job, "1")));
  expect([mail, chat]).toMatchObject([{ to: ["ANN@example.com", "bob@example.com"] }, { channel: "chat" }]);

  const answers = new Map([["ANN@example.com", "250 Queued"]]);
  const receipt = { delivered: ["ANN@example.com"], refused: ["bob@example.com"], error: "550 No", answers };
  const job = settle(world, { receipts: new Map([[mail.id, receipt]]) });
  expect(samplesOf(job)).toEqual([chat]);
  const { testAlert, ledger, ...rest } = job.status;
  expect(testAlert.destinations).toEqual([
    { to: "ANN@example.com", delivered: true, answer: "250 Queued" },
    { to: "bob@example.com", delivered: false, answer: "550 No" },
    { to: "eve@example.org", delivered: false, answer: "Not sent: mail goes only to example.com." },
    { to: "chat", isChannel: true },
  ]);
  expect({ ...rest, ledger: { ...ledger, requests: undefined } }).toEqual(before);

  expect(settle(world, { receipts: new Map() }).status.testAlert).toEqual(testAlert);
  expect(samplesOf(settle(world, asking(job, "2"))).map(({ id }) => id)).toHaveLength(2);
  expect(samplesOf(world.job)).not.toContainEqual(chat);
});

test("it does not go to another namespace's channel", () => {
  const job = settle(asking(scheduledJob({ schedule: "manual", alerts: { channels: ["theirs"] } }), "1"));
  expect(job.status.testAlert.destinations).toMatchObject([{ to: "theirs", delivered: false }]);
  expect(samplesOf(job)).toEqual([]);
});

test("a job that is restored from a backup does not send it again", () => {
  const { metadata, ...saved } = settle(asking(scheduledJob(SPEC), "1"));
  expect(samplesOf(settle({ job: { ...saved, metadata: { ...metadata, uid: "another" } } }))).toEqual([]);
});

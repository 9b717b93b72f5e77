import { describe, expect, test } from "vitest";
import { checkEjectable, lossesOf, plainCronJobPatch } from "../../../core/migration/eject.js";
import { NOON, scheduledJob } from "../../support/objects.js";

const ready = (spec = {}, status = {}) => ({
  ...scheduledJob(spec),
  status: { observedGeneration: 1, state: "Active", ...status },
});
const withPod = (spec: object) => ({ podTemplate: { spec } });
const proxy = { name: "proxy", image: "proxy" };

describe("ejecting", () => {
  test.each([
    ["an edit that the operator has not seen", ready({}, { observedGeneration: 0 }), "not Ready"],
    ["a job with a problem", ready({}, { state: "NotReady" }), "not Ready"],
    ["a manual job", ready({ schedule: "manual" }), "cannot keep its schedule"],
    ["the last day of the month", ready({ schedule: "0 0 L * *" }), "cannot keep its schedule"],
    ["a sidecar that only the operator ends", ready(withPod({ containers: [proxy, { name: "job" }] })), "sidecars"],
    ["a pinned job", ready({}, { pinned: true }), "pinned"],
    ["a run at the gate", ready({}, { active: [{ admitted: false }] }), "runs that wait"],
  ])("is refused for %s", (_, job, message) => {
    expect(() => checkEjectable(job)).toThrow(message);
  });

  test("takes a running job with a native sidecar", () => {
    const spec = withPod({ initContainers: [{ ...proxy, restartPolicy: "Always" }] });
    expect(() => checkEjectable(ready(spec, { active: [{ admitted: true }] }))).not.toThrow();
  });

  test("gives keep back as the history limits", () => {
    expect(plainCronJobPatch(ready({ keep: { successes: 0, failures: 9 } })).spec).toMatchObject({
      successfulJobsHistoryLimit: 0,
      failedJobsHistoryLimit: 9,
    });
  });

  test("says that a pause will no longer end, and that default recipients are lost", () => {
    const status = { disabled: { level: "job", until: "2027-06-02T00:00:00Z" }, defaultRecipients: {} };
    expect(lossesOf(ready({}, status), NOON).join()).toMatch(/its mails and alerts,the end of its pause at 2027-06-02/);
  });

  test.each([
    [{ lockName: "ledger" }, "the lock that it shares with other jobs"],
    [{ emailOnFailure: ["oncall@example.com"] }, "its mails and alerts"],
    [{ schedule: "30 2 * * *", timeZone: "Europe/Berlin" }, "exactly one run when the clocks change"],
  ])("names what %j loses, and only then", (spec, loss) => {
    expect(lossesOf(ready(spec), NOON)).toContain(loss);
    expect(lossesOf(ready(), NOON)).not.toContain(loss);
  });
});

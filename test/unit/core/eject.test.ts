import { describe, expect, test } from "vitest";
import { checkEjectable, gateEmptying, lossesOf, plainCronJobPatch } from "../../../core/migration/eject.js";
import { ANNOTATIONS } from "../../../core/names.js";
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
    ["a pinned job", ready({}, { pinned: true }), "The clocks change"],
    ["a run at the gate", ready({}, { active: [{ admitted: false }] }), "runs that wait"],
    [
      "exceptions, though they have pinned it",
      ready({ except: [{ date: "2027-06-02" }] }, { pinned: true }),
      /^except: /,
    ],
    ["both bounds", ready({ notBefore: "2027-01-01", notAfter: "2028-01-01" }), /^notBefore: .* notAfter: /],
    ["a step of a chain", ready({ schedule: undefined, after: ["extract"] }), /^after: /],
    ["a member of a pool", ready({ pool: { name: "tenants", size: 3 } }), /^pool: /],
  ])("is refused for %s", (_, job, message) => {
    expect(() => checkEjectable(job, [])).toThrow(message);
  });

  test("takes a running job with a native sidecar", () => {
    const spec = withPod({ initContainers: [{ ...proxy, restartPolicy: "Always" }] });
    expect(() => checkEjectable(ready(spec, { active: [{ admitted: true }] }), [])).not.toThrow();
  });

  test("is refused while another job runs after it", () => {
    const job = ready({ except: [] });
    const step = (name, after) => ({ metadata: { name }, spec: { after } });
    const unrelated = step("report", ["other"]);
    expect(() => checkEjectable(job, [job, unrelated])).not.toThrow();
    expect(() => checkEjectable(job, [unrelated, step("invoice", [job.metadata.name])])).toThrow("after of: invoice.");
  });

  test("leaves the replacing to Kubernetes, and opens the gate", () => {
    const job = ready({ whenLocked: "Replace" });
    expect(plainCronJobPatch(job).spec).toMatchObject({
      concurrencyPolicy: "Replace",
      jobTemplate: { metadata: { annotations: { [ANNOTATIONS.gate]: null } }, spec: { suspend: null } },
    });
    expect(plainCronJobPatch(ready()).spec).not.toHaveProperty("concurrencyPolicy");
    expect(lossesOf(job, NOON).join()).not.toContain("starts late");
  });

  test("lets a tick that came meanwhile replace the older run, if the job does that", () => {
    const tick = (minute, gate, status?) => ({
      metadata: {
        uid: `job-${minute}`,
        annotations: { [ANNOTATIONS.scheduledTimestamp]: `2027-06-01T12:0${minute}:00Z`, [ANNOTATIONS.gate]: gate },
      },
      spec: { suspend: gate === "waiting" },
      status,
    });
    const done = tick(0, "admitted", { conditions: [{ type: "Complete", status: "True" }] });
    const [running, waiting] = [tick(1, "admitted"), tick(2, "waiting")];
    const replacing = ready({ whenLocked: "Replace" });
    expect(gateEmptying(replacing, [waiting, running, done])).toEqual({ toDelete: [running], toStart: [waiting] });
    expect(gateEmptying(replacing, [running, done])).toEqual({ toDelete: [], toStart: [] });
    expect(gateEmptying(ready({ lock: false }), [waiting, running])).toEqual({ toDelete: [], toStart: [waiting] });
    const judged = ready({}, { ledger: { recorded: ["job-2"] } });
    expect(gateEmptying(judged, [waiting, running])).toEqual({ toDelete: [waiting], toStart: [] });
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
    [{ skipExitCodes: [75] }, "skipExitCodes: such a run is still not tried again, but its Job counts as failed"],
    [{ emailOnFailure: ["oncall@example.com"] }, "its mails and alerts"],
    [{ schedule: "30 2 * * *", timeZone: "Europe/Berlin" }, "exactly one run when the clocks change"],
  ])("names what %j loses, and only then", (spec, loss) => {
    expect(lossesOf(ready(spec), NOON)).toContain(loss);
    expect(lossesOf(ready(), NOON)).not.toContain(loss);
  });
});

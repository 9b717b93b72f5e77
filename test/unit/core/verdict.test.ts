import { expect, test } from "vitest";
import { verdictOf } from "../../../core/decision/verdict.js";
import { stored } from "../../support/objects.js";

const at = (second: number) => `2027-06-01T12:00:${second}Z`;
const job = {
  metadata: stored("report-1"),
  spec: { template: { spec: { containers: [{ name: "job" }] } } },
  status: { conditions: [{ type: "Failed", status: "True", lastTransitionTime: at(45) }] },
};

test.for([
  [35, "Succeeded"],
  [41, "Failed"],
])("a job that exits with 0 at second %i, in a pod that times out at 40, has %s", ([second, verdict]) => {
  const containerStatuses = [{ name: "job", state: { terminated: { exitCode: 0, finishedAt: at(second) } } }];
  const status = { phase: "Failed", reason: "DeadlineExceeded", startTime: at(10), containerStatuses };
  expect(verdictOf(job, [{ metadata: stored("pod"), spec: { activeDeadlineSeconds: 30 }, status }]).verdict).toBe(
    verdict,
  );
});

import { InputError } from "../../core/errors.js";
import type { JobRequest } from "../arguments.js";
import { runsInPod } from "../in-pod.js";
import { formatOf } from "../jobs-file/format.js";
import { refusal } from "../outcome.js";
import { beginRun, refuseRun } from "../supervise.js";
import { findJob } from "./find.js";
import { runInProcess, type Reporter } from "./in-process.js";
import { JobProcesses } from "./processes.js";

/**
 * Runs a job of the jobs file, and returns the exit code.
 *
 * Only another process can stop a job that blocks its event loop, but a second process doubles the start. So a built
 * job runs in this one, unless it has a timeout and no kubelet to enforce that.
 */
export async function runNamedJob(request: JobRequest): Promise<number> {
  const reporter = accountingReporter();
  try {
    if (formatOf(request.jobsFile) !== "source") {
      const processes = new JobProcesses();
      const job = await findJob(request);
      if (runsInPod() || job.options.timeoutSeconds === undefined) {
        return await runInProcess(job, request, reporter, processes);
      }
      await processes.close();
    }
    const { runInChild } = await import("./in-child.js");
    return await runInChild(request, reporter);
  } catch (error) {
    if (error instanceof InputError) return reporter.ended(refusal(error));
    throw error;
  }
}

function accountingReporter(): Reporter {
  let end = refuseRun;
  return {
    started({ job, runId }) {
      end = beginRun({ job, runId });
    },
    ended: (outcome) => end(outcome),
  };
}

import type { Run } from "./resource/status.js";

/**
 * A job's page in the shared dashboard, or that of one of its runs. The archive finds a run by its time, and the Job
 * tells it from a rerun. Neither those nor Kubernetes' names need escaping.
 */
export function pageUrl(
  dashboardUrl: string,
  namespace: string,
  name: string,
  run?: Pick<Run, "scheduledTime" | "jobName">,
): string {
  const ofRun = run ? `&at=${run.scheduledTime}${run.jobName ? `&run=${run.jobName}` : ""}` : "";
  return `${dashboardUrl}/?job=${namespace}/${name}${ofRun}`;
}

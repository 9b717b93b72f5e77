// Why a run of an observed CronJob has no log. cronward keeps nothing of such a run, so the CronJob's settings decide.
import type { Run } from "../core/resource/status.js";

/** `undefined` for a run that never had one. */
export function explainLostLog(gone: "Job" | "pod", { reason }: Pick<Run, "reason"> = {}): string | undefined {
  if (reason === "NeverStarted") return undefined;
  const loss = `The log is gone with the run's ${gone}.`;
  if (reason === "Replaced" || reason === "Deleted" || reason === "Evicted") return loss;
  if (gone === "Job")
    return `${loss} The CronJob's history limits and ttlSecondsAfterFinished decide how long Kubernetes keeps a Job.`;
  if (reason === "Timeout")
    return `${loss} Kubernetes deletes the pods of a Job that passes its activeDeadlineSeconds, but keeps a pod that passes its own.`;
  return reason
    ? `${loss} Kubernetes deletes the pod of a failed Job with restartPolicy: OnFailure, and keeps it with Never.`
    : loss;
}

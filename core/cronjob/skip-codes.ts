// `skipExitCodes` as a Job's pod failure policy, which keeps Kubernetes from retrying even while we are away.
import type { Job, Pod, PodTemplate } from "../kubernetes.js";
import { ANNOTATIONS } from "../names.js";
import { mainStatusOf } from "./containers.js";
import { mainContainer } from "./pod.js";

const DISRUPTED = { type: "DisruptionTarget", status: "True" };

export function failurePolicyFor(codes: number[] = [], { spec }: PodTemplate): Pick<Job["spec"], "podFailurePolicy"> {
  if (codes.length === 0) return {};
  // The API server takes them only in order, and each once.
  const values = [...new Set(codes)].sort((a, b) => a - b);
  const containerName = mainContainer(spec?.containers)?.name;
  const rules = [
    // The first rule that matches decides. So an evicted attempt keeps its retries, whatever its code.
    { action: "Count", onPodConditions: [DISRUPTED] },
    { action: "FailJob", onExitCodes: { containerName, operator: "In", values } },
  ];
  return { podFailurePolicy: { rules } };
}

/** Those that the Job was made with. In a policy that is not ours, such codes stand for failures. */
export function skipExitCodesOf({ metadata, spec }: Job): number[] {
  const [first, second] = spec.podFailurePolicy?.rules ?? [];
  const isOurs =
    !metadata.annotations?.[ANNOTATIONS.inherited] &&
    first?.action === "Count" &&
    second?.action === "FailJob" &&
    second.onExitCodes?.operator === "In";
  return (isOurs && second.onExitCodes?.values) || [];
}

/** Whether Kubernetes fails the Job for this attempt, however many retries are left. */
export function endsRetries(job: Job, pod: Pod): boolean {
  const { phase, conditions = [] } = pod.status ?? {};
  const isDisrupted = conditions.some(({ type, status }) => type === DISRUPTED.type && status === DISRUPTED.status);
  const exitCode = mainStatusOf(job, pod)?.state?.terminated?.exitCode ?? 0;
  return phase === "Failed" && !isDisrupted && skipExitCodesOf(job).includes(exitCode);
}

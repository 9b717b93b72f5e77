import { runsInPod } from "../in-pod.js";

/** How long a job has to return after its signal is aborted. In a pod, the kubelet's default is 30 s for everything. */
export function stopGraceMs(): number {
  return runsInPod() ? 25_000 : 5000;
}

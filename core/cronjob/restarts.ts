// With restartPolicy: OnFailure, which only an observed CronJob has, the attempts of a run share one pod.
import type { ContainerStatus, Pod } from "../kubernetes.js";
import { allStatusesOf } from "./containers.js";

/** A container that waits to restart counts as its last attempt, whose log the kubelet still serves. */
export function asOfLastAttempts(pod: Pod): Pod {
  const last = (container: ContainerStatus): ContainerStatus =>
    container.state?.waiting && container.lastState?.terminated
      ? { ...container, state: container.lastState, lastState: undefined }
      : container;
  const { containerStatuses, initContainerStatuses } = pod.status ?? {};
  return {
    ...pod,
    status: {
      ...pod.status,
      containerStatuses: containerStatuses?.map(last),
      initContainerStatuses: initContainerStatuses?.map(last),
    },
  };
}

export interface Attempt {
  /** From 1. */
  number: number;
  previous?: true;
}

/** Those whose logs the kubelet has: the latest, after the one before it. */
export function attemptsOf(pod: Pod, name: string | undefined): Attempt[] {
  const { restartCount = 0, lastState } = allStatusesOf(pod).find((container) => container.name === name) ?? {};
  const latest = { number: restartCount + 1 };
  return restartCount > 0 && lastState?.terminated ? [{ number: restartCount, previous: true }, latest] : [latest];
}

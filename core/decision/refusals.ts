// Writes that did not take. The operator remembers them, so the decision can report each and try it again later.
import { ANNOTATIONS } from "../names.js";
import { truncate } from "../text.js";
import type { Write } from "./plan.js";
import type { Problem } from "./problems.js";

export interface Refusal {
  kind: Write["kind"];
  /** From `targetOf`. */
  target: string;
  /** `invalid`: only an edit helps. `denied`: a quota or a policy may yet change. `altered`: something else was stored. */
  cause: "invalid" | "denied" | "altered";
  message: string;
  attempts: number;
  retryAt: number;
}

/** What a write is meant to bring about. It stays the same when the write is tried again. */
export function targetOf(write: Write): string {
  switch (write.kind) {
    case "createCronJob":
    case "replaceCronJob": {
      const { metadata, spec } = write.manifest;
      const switches = [spec.schedule, spec.timeZone, spec.suspend, spec.jobTemplate.spec?.suspend];
      return [metadata.annotations?.[ANNOTATIONS.specHash], ...switches].join();
    }
    case "patchCronJob":
      // The notes in its metadata are new each time.
      return JSON.stringify(write.patch.spec, (key, value: unknown) => (key === "metadata" ? undefined : value));
    case "patchCronJobStatus":
      return Object.keys(write.status).join();
    case "writeStatus":
      return "status";
    case "createJob":
      return write.run.jobName;
    case "inheritJob":
      return write.name;
    case "patchJob":
      return `${write.job.metadata.name} ${Object.keys(write.patch.spec).join()}`;
    case "deleteJob":
      return write.job.metadata.name;
    case "patchPod":
      return write.pod.metadata.name;
    case "takeLease":
    case "deleteLease":
      return `${write.lease.metadata.name} ${write.lease.spec?.holderIdentity}`;
  }
}

/** The refusal of this very write. */
export function refusalOf(write: Write, refusals: readonly Refusal[]): Refusal | undefined {
  return refusals.find(({ kind, target }) => kind === write.kind && target === targetOf(write));
}

/** The refusal of this write, or else of another of its kind: that one is likely to meet the same answer. */
export function likelyRefusalOf(write: Write, refusals: readonly Refusal[]): Refusal | undefined {
  return refusalOf(write, refusals) ?? refusals.find(({ kind }) => kind === write.kind);
}

export function mayTry(write: Write, refusals: readonly Refusal[], now: number): boolean {
  return now >= (refusalOf(write, refusals)?.retryAt ?? now);
}

const PURPOSES: Record<Write["kind"], string> = {
  createCronJob: "create the CronJob",
  replaceCronJob: "update the CronJob",
  patchCronJob: "update the CronJob",
  patchCronJobStatus: "update the CronJob's status",
  writeStatus: "update the job's status",
  createJob: "create a run's Job",
  inheritJob: "label an adopted CronJob's Job",
  patchJob: "start or stop a run's Job",
  deleteJob: "delete a Job",
  patchPod: "stop a run's pod",
  takeLease: "take the lock's Lease, or the pool's",
  deleteLease: "release the lock's Lease, or the pool's",
};

export function describeRefusal({ kind, cause, message }: Pick<Refusal, "kind" | "cause" | "message">): Problem {
  const words = truncate(message, 400);
  if (cause !== "altered")
    return { reason: "WriteRefused", message: `Kubernetes refused to ${PURPOSES[kind]}: ${words}` };
  const fix = kind === "writeStatus" ? "Upgrade the CRD, or" : "To mend it,";
  return {
    reason: "WriteAltered",
    message: `Each attempt to ${PURPOSES[kind]} is altered: ${words}. ${fix} exempt cronward from the webhook or controller that does it.`,
  };
}

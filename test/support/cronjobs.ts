// Plain CronJobs, with their Jobs, pods and events, as an audit reads them.
export const NOW = "2027-01-15T12:20:00Z";

/** Healthy and ordinary, but for what is given. */
export function plainCronJob({ name = "backup", job = {}, pod = {}, status = undefined, ...spec } = {}) {
  const template = { spec: { restartPolicy: "Never", containers: [{ name: "main", image: "busybox" }], ...pod } };
  const stored = status && { uid: `uid-${name}`, creationTimestamp: "2027-01-01T00:00:00Z" };
  return {
    apiVersion: "batch/v1",
    kind: "CronJob",
    metadata: { name, namespace: "shop", ...stored },
    spec: { schedule: "17 3 * * *", ...spec, jobTemplate: { spec: { ...job, template } } },
    status,
  };
}

function childOf({ kind, metadata }, name: string, creationTimestamp: string) {
  const ownerReferences = [{ kind, name: metadata.name, uid: metadata.uid }];
  return { name, namespace: metadata.namespace, uid: `uid-${name}`, creationTimestamp, ownerReferences };
}

export function jobOf(cronJob, name: string, created: string, status: object = { active: 1 }) {
  const spec = structuredClone(cronJob.spec.jobTemplate.spec);
  return { apiVersion: "batch/v1", kind: "Job", metadata: childOf(cronJob, name, created), spec, status };
}

export function podOf(job, state: object, created = job.metadata.creationTimestamp) {
  const status = { phase: "Pending", containerStatuses: [{ name: "main", state }] };
  return { apiVersion: "v1", kind: "Pod", metadata: childOf(job, `${job.metadata.name}-abcde`, created), status };
}

export function warningOn({ metadata: { uid } }, reason: string, message: string, lastTimestamp = NOW) {
  const metadata = { name: `${uid}.${reason}` };
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata,
    type: "Warning",
    involvedObject: { uid },
    reason,
    message,
    lastTimestamp,
  };
}

export const NO_IMAGE = { waiting: { reason: "ImagePullBackOff", message: 'Back-off pulling image "nope"' } };

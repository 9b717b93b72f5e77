// Kubernetes' own types as they are on the wire, where times are strings.
import type * as k8s from "@kubernetes/client-node";

type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

export type ObjectMeta = Wire<k8s.V1ObjectMeta>;

/** The metadata of an object that the API server has stored. */
export type StoredMeta = ObjectMeta & {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
};

type Stored<T> = Omit<Wire<T>, "metadata"> & { metadata: StoredMeta };

export type CronJobSpec = Wire<k8s.V1CronJobSpec>;
export type CronJob = Stored<k8s.V1CronJob> & { spec: CronJobSpec };
export type JobTemplate = CronJobSpec["jobTemplate"];

/** Deleted Jobs and pods stay in sight for a while, since their last state tells how a run ended. */
interface Mortal {
  goneAt?: number;
}

export type Job = Stored<k8s.V1Job> &
  Mortal & {
    spec: Wire<k8s.V1JobSpec>;
    /** Only in the operator's cache: an observed CronJob made it, so none of our rules for pods hold. */
    isObserved?: boolean;
  };
export type Pod = Stored<k8s.V1Pod> &
  Mortal & {
    /** Only in the operator's cache: the containers that were seen to have ended before the pod was deleted. */
    endedBeforeDeletion?: string[];
  };
export type Lease = Stored<k8s.V1Lease>;
export type PodTemplate = Wire<k8s.V1PodTemplateSpec>;
export type PodSpec = Wire<k8s.V1PodSpec>;
export type Container = Wire<k8s.V1Container>;
export type ContainerStatus = Wire<k8s.V1ContainerStatus>;
export type EnvVar = k8s.V1EnvVar;
export type EnvFromSource = k8s.V1EnvFromSource;
export type ResourceRequirements = k8s.V1ResourceRequirements;

export function isOwnedBy(child: { metadata: ObjectMeta }, owner: { metadata: StoredMeta }): boolean {
  return child.metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false;
}

export function createdAt(object: { metadata: StoredMeta }): number {
  return Date.parse(object.metadata.creationTimestamp);
}

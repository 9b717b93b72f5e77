// What an audit reads of Kubernetes' objects. The rest is dropped, so that many of them take little memory.
import { z } from "zod";
import { InputError } from "../errors.js";
import { isObject } from "../json.js";
import { describeIssues } from "../resource/parse.js";

/** Kubernetes reads a null field as an absent one, and kubectl prints some. */
const optional = <T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> =>
  z.preprocess((value) => value ?? undefined, schema.optional()).optional();

const text = optional(z.string());
const count = optional(z.int("it must be a whole number, without quotes").min(0, "it must be 0 or more"));
const time = optional(z.iso.datetime({ offset: true, error: "it must be a time such as 2027-01-31T08:00:00Z" }));
const listOf = <T extends z.ZodRawShape>(shape: T): ReturnType<typeof optional<z.ZodArray<z.ZodObject<T>>>> =>
  optional(z.array(z.object(shape)));

const reference = { kind: z.string(), name: z.string(), uid: text };
const metadata = z.object({
  name: z.string().min(1),
  namespace: text,
  uid: text,
  creationTimestamp: time,
  deletionTimestamp: time,
  ownerReferences: listOf(reference),
});
const cause = { reason: text, message: text };
const conditions = listOf({ type: z.string(), status: z.string(), lastTransitionTime: time, ...cause });
const containers = listOf({ name: z.string(), restartPolicy: text });
const containerStatuses = listOf({
  name: z.string(),
  state: optional(
    z.object({
      waiting: optional(z.object(cause)),
      running: optional(z.object({})),
      terminated: optional(z.object({ exitCode: optional(z.int()), finishedAt: time })),
    }),
  ),
});

const podSpec = z.looseObject({
  containers: z.array(z.object({ name: z.string() })).min(1, "it needs a container"),
  restartPolicy: text,
  activeDeadlineSeconds: count,
});

const cronJobSchema = z.object({
  apiVersion: z.enum(["batch/v1", "batch/v1beta1"], "it must be batch/v1"),
  metadata: metadata.extend({ labels: optional(z.record(z.string(), z.coerce.string())) }),
  spec: z.looseObject({
    schedule: z.string('it must be a string, such as "0 3 * * *"'),
    timeZone: text,
    concurrencyPolicy: optional(z.enum(["Allow", "Forbid", "Replace"], "it must be Allow, Forbid or Replace")),
    startingDeadlineSeconds: count,
    suspend: optional(z.boolean("it must be true or false, without quotes")),
    successfulJobsHistoryLimit: count,
    failedJobsHistoryLimit: count,
    jobTemplate: z.looseObject({
      spec: z.looseObject({
        activeDeadlineSeconds: count,
        ttlSecondsAfterFinished: count,
        template: z.looseObject({ spec: podSpec }),
      }),
    }),
  }),
  status: optional(z.object({ active: listOf({ name: text }), lastScheduleTime: time, lastSuccessfulTime: time })),
});

const jobSchema = z.object({
  metadata,
  spec: z.object({
    suspend: optional(z.boolean()),
    template: z.object({ spec: z.object({ containers }) }),
  }),
  status: optional(z.object({ startTime: time, active: count, failed: count, succeeded: count, conditions })),
});

const podSchema = z.object({
  metadata,
  spec: optional(z.object({ initContainers: containers })),
  status: optional(z.object({ phase: text, conditions, containerStatuses, initContainerStatuses: containerStatuses })),
});

const eventSchema = z.object({
  type: text,
  involvedObject: z.object({ uid: text }),
  lastTimestamp: time,
  eventTime: time,
  ...cause,
});

export type AuditedCronJob = z.infer<typeof cronJobSchema>;
export type AuditedJob = z.infer<typeof jobSchema>;
export type AuditedPod = z.infer<typeof podSchema>;

function readerOf<T>(schema: z.ZodType<T>): (object: unknown) => T {
  return (object) => {
    const { data, error } = schema.safeParse(object, { reportInput: true });
    if (error) throw new InputError(describeIssues(error));
    return data;
  };
}

// Each throws an InputError that starts with the field at fault.
export const readCronJob = readerOf(cronJobSchema);
export const readJob = readerOf(jobSchema);
export const readPod = readerOf(podSchema);
export const readEvent = readerOf(eventSchema);

/** Of an object that is not yet checked, so that one which is nobody's business can stay so. */
export function ownerOf(object: unknown, kind: string): { namespace?: string; name: string; uid?: string } | undefined {
  const { namespace, ownerReferences } = isObject(object) && isObject(object.metadata) ? object.metadata : {};
  const owner: unknown = Array.isArray(ownerReferences)
    ? ownerReferences.find((owner) => isObject(owner) && owner.kind === kind)
    : undefined;
  const { data } = owner ? ownerSchema.safeParse({ ...owner, namespace }) : {};
  return data;
}

const ownerSchema = z.object({ ...reference, namespace: text });

/** It comes from a cluster, so the API server has accepted it, and its status means something. */
export function hasStatus({ metadata, status }: AuditedCronJob): boolean {
  return status !== undefined && Boolean(metadata.creationTimestamp ?? Object.values(status).some(Boolean));
}

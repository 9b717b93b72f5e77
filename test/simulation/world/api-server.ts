// The API server, for one namespace.
import { ApiError } from "../../../kube/api-error.js";
import type { Action, Actor, Entry, Journal, Json, Resource } from "../journal.js";
import { SECOND, stamp } from "../time.js";
import type { Admission } from "./admission.js";
import { frozen, isEqual, merge } from "./json.js";
import { hasEnded, NAMESPACE } from "./objects.js";

export interface WriteOptions {
  subresource?: "status";
  isDryRun?: boolean;
}

type Watcher = (change: Entry<"change">) => void;

const POD_GRACE_SECONDS = 30;

export class ApiServer {
  private revision = 0;
  private readonly collections = new Map<Resource, { objects: Map<string, Json>; watchers: Set<Watcher> }>();

  constructor(
    private readonly admission: Admission,
    private readonly journal: Journal,
  ) {}

  get version(): string {
    return String(this.revision);
  }

  find(resource: Resource, name: string): Json | undefined {
    return this.collection(resource).objects.get(name);
  }

  get(resource: Resource, name: string): Json {
    const object = this.find(resource, name);
    if (!object) throw new ApiError(404, `${resource} "${name}" not found`);
    return object;
  }

  list(resource: Resource): Json[] {
    return [...this.collection(resource).objects.values()];
  }

  /** Returns what ends the watch. */
  watch(resource: Resource, watcher: Watcher): () => void {
    const { watchers } = this.collection(resource);
    watchers.add(watcher);
    return () => watchers.delete(watcher);
  }

  create(actor: Actor, resource: Resource, body: Json, { isDryRun }: WriteOptions = {}): Json {
    const action: Action = `create ${resource}`;
    const serial = String(this.revision + 1).padStart(5, "0");
    const name = body.metadata.name ?? body.metadata.generateName + serial.slice(-5);
    const metadata = {
      namespace: resource === "namespaces" ? undefined : NAMESPACE,
      ...body.metadata,
      name,
      uid: `uid-${serial}`,
      creationTimestamp: stamp(this.journal.now),
      generation: 1,
    };
    const object = this.admission.review(actor, action, frozen(withDefaults(resource, { ...body, metadata })));
    if (this.find(resource, name)) throw new ApiError(409, `${resource} "${name}" already exists`);
    return isDryRun ? object : this.commit(actor, action, resource, object);
  }

  patch(actor: Actor, resource: Resource, name: string, patch: Json, options?: WriteOptions): Json {
    return this.replace(actor, resource, name, merge(this.get(resource, name), patch), options);
  }

  replace(actor: Actor, resource: Resource, name: string, body: Json, options: WriteOptions = {}): Json {
    const stored = this.get(resource, name);
    checkPreconditions(resource, stored, body.metadata);
    const action: Action = options.subresource ? `update ${resource}/status` : `update ${resource}`;
    const wanted = options.subresource ? { ...stored, status: body.status } : withEdits(resource, stored, body);
    const object = this.admission.review(actor, action, frozen(wanted));
    if (resource === "jobs") checkTemplateEdit(stored, object);
    if (resource === "pods") checkPodEdit(stored, object);
    if (isEqual(object, stored)) return stored;

    const generation = stored.metadata.generation + Number(!isEqual(object.spec, stored.spec));
    const next = { ...object, metadata: { ...object.metadata, generation } };
    return options.isDryRun ? frozen(next) : this.commit(actor, action, resource, next);
  }

  /** A pod is only marked. It goes once it has stopped, and its Job has counted it. */
  delete(actor: Actor, resource: Resource, name: string, preconditions: Json = {}): void {
    const stored = this.get(resource, name);
    const action: Action = `delete ${resource}`;
    this.admission.review(actor, action, stored);
    checkPreconditions(resource, stored, preconditions);
    if (resource !== "pods") return this.remove(actor, resource, stored);
    if (stored.metadata.deletionTimestamp) return;
    const deletionGracePeriodSeconds = hasEnded(stored) ? 0 : POD_GRACE_SECONDS;
    const deletionTimestamp = stamp(this.journal.now + deletionGracePeriodSeconds * SECOND);
    const marked = merge(stored, { metadata: { deletionTimestamp, deletionGracePeriodSeconds } });
    this.commit(actor, action, resource, marked);
  }

  remove(actor: Actor, resource: Resource, stored: Json): void {
    this.commit(actor, `delete ${resource}`, resource, stored, true);
  }

  private commit(actor: Actor, action: Action, resource: Resource, next: Json, isGone = false): Json {
    const { objects, watchers } = this.collection(resource);
    const managedFields = isGone
      ? next.metadata.managedFields
      : withWrite(next.metadata.managedFields, actor, action, this.journal.now);
    const resourceVersion = String(++this.revision);
    const object = frozen({ ...next, metadata: { ...next.metadata, managedFields, resourceVersion } });
    const { name } = object.metadata;
    const change = { actor, action, resource, object, previous: objects.get(name), isGone };
    if (isGone) objects.delete(name);
    else objects.set(name, object);
    this.journal.note("change", change);
    for (const watcher of watchers) watcher(change as Entry<"change">);
    return object;
  }

  private collection(resource: Resource) {
    if (!this.collections.has(resource)) this.collections.set(resource, { objects: new Map(), watchers: new Set() });
    return this.collections.get(resource);
  }
}

/** When each manager last wrote. Only an object that was created with the list has it. */
function withWrite(managedFields: Json[] | undefined, manager: Actor, action: Action, now: number): Json[] | undefined {
  if (!managedFields) return undefined;
  const write = { manager, operation: "Update", time: stamp(now), subresource: action.split("/")[1] };
  return [...managedFields.filter((old) => old.manager !== manager || old.subresource !== write.subresource), write];
}

function checkPreconditions(resource: Resource, { metadata }: Json, { uid, resourceVersion }: Json): void {
  if (
    (uid ?? metadata.uid) === metadata.uid &&
    (resourceVersion ?? metadata.resourceVersion) === metadata.resourceVersion
  )
    return;
  throw new ApiError(409, `Operation cannot be fulfilled on ${resource} "${metadata.name}": it has been modified`);
}

/** The status, and the metadata that the server owns, stay as they are. */
function withEdits(resource: Resource, stored: Json, body: Json): Json {
  const { labels, annotations, ownerReferences, finalizers } = body.metadata;
  const metadata = { ...stored.metadata, labels, annotations, ownerReferences, finalizers };
  return withDefaults(resource, { ...body, metadata, status: stored.status });
}

function withDefaults(resource: Resource, object: Json): Json {
  if (resource !== "jobs" && resource !== "cronjobs") return object;
  const spec = typeof object.spec.suspend === "boolean" ? object.spec : { ...object.spec, suspend: false };
  return { ...object, spec, status: object.status ?? {} };
}

/** Of a pod's spec, only the deadline may change here, and only to an earlier one. */
function checkPodEdit({ metadata, spec }: Json, next: Json): void {
  const [before, after] = [spec, next.spec].map(({ activeDeadlineSeconds = Infinity }) => activeDeadlineSeconds);
  const isRestSame = isEqual({ ...spec, activeDeadlineSeconds: 0 }, { ...next.spec, activeDeadlineSeconds: 0 });
  if (isRestSame && after >= 1 && after <= before) return;
  throw new ApiError(422, `Pod "${metadata.name}" is invalid: spec: pod updates may not change these fields`);
}

function checkTemplateEdit({ metadata, spec, status }: Json, next: Json): void {
  if ((spec.suspend && !status.startTime) || isEqual(spec.template, next.spec.template)) return;
  throw new ApiError(422, `Job.batch "${metadata.name}" is invalid: spec.template: field is immutable`);
}

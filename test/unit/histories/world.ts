// The stored objects of a made-up history, and what really happened in it.
import { formatTime } from "../../../core/time.js";
import { NOON } from "../../support/objects.js";

export const KINDS = ["scheduledJobs", "leases", "cronJobs", "jobs", "pods"] as const;
export type Kind = (typeof KINDS)[number];

export class Conflict extends Error {}

export function byKind<T>(make: () => T) {
  return Object.fromEntries(KINDS.map((kind) => [kind, make()])) as Record<Kind, T>;
}

/** A JSON merge patch. Stored objects are never changed in place. */
export function merge(target, patch) {
  if (typeof patch !== "object" || patch === null || Array.isArray(patch)) return patch;
  const merged = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else if (value !== undefined) merged[key] = merge(merged[key], value);
  }
  return merged;
}

export class World {
  now = NOON + 10_000;
  disabled = false;
  readonly objects = byKind(() => new Map());
  readonly changes = byKind(() => []);
  private version = 0;

  all = (kind: Kind) => [...this.objects[kind].values()];
  get = (kind: Kind, name: string) => this.objects[kind].get(name);

  create(kind: Kind, object) {
    if (this.get(kind, object.metadata.name)) throw new Conflict();
    const metadata = { namespace: "shop", uid: `uid-${this.version}`, creationTimestamp: formatTime(this.now) };
    return this.store(kind, merge(object, { metadata }), 1);
  }

  /** Fails unless the object is still as `seen`. */
  update(kind: Kind, seen, change: (stored) => object) {
    const stored = this.get(kind, seen.metadata.name);
    if (stored?.metadata.resourceVersion !== seen.metadata.resourceVersion) throw new Conflict();
    const changed = change(stored);
    return this.store(kind, changed, stored.metadata.generation + Number(changed.spec !== stored.spec));
  }

  patch = (kind: Kind, seen, patch: object) => this.update(kind, seen, (stored) => merge(stored, patch));

  delete(kind: Kind, { metadata: { name, uid } }) {
    const stored = this.get(kind, name);
    if (stored?.metadata.uid !== uid) return;
    this.objects[kind].delete(name);
    this.changes[kind].push({
      object: merge(stored, { metadata: { resourceVersion: ++this.version } }),
      deleted: true,
    });
  }

  private store(kind: Kind, object, generation: number) {
    const stored = merge(object, { metadata: { resourceVersion: ++this.version, generation } });
    this.objects[kind].set(stored.metadata.name, stored);
    this.changes[kind].push({ object: stored, time: this.now });
    return stored;
  }
}

import type { KubeObject } from "../kube/resources.js";
import type { Store } from "../kube/store.js";

const KEPT_MS = 5 * 60_000;

/** Keeps the last state of deleted objects in sight for a while, marked with `goneAt`. */
export class Departed<T extends KubeObject & { goneAt?: number }> {
  private readonly groups = new Map<string, Set<T>>();

  constructor(store: Store<T>, groupsOf: (object: T) => (string | undefined)[]) {
    store.onDeleted((object) => {
      const departed = { ...object, goneAt: Date.now() };
      for (const group of groupsOf(object).filter((group) => group !== undefined)) {
        const members = this.groups.get(group) ?? new Set();
        this.groups.set(group, members.add(departed));
        setTimeout(() => {
          if (members.delete(departed) && members.size === 0) this.groups.delete(group);
        }, KEPT_MS).unref();
      }
    });
  }

  /** The group's living members, and those that have departed. An object that only lost its labels may be back. */
  with(living: T[], group: string): T[] {
    const departed = new Map([...(this.groups.get(group) ?? [])].map((object) => [object.metadata.uid, object]));
    for (const { metadata } of living) departed.delete(metadata.uid);
    return [...living, ...departed.values()];
  }
}

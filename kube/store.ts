import { isNewer, keyOf, type KubeObject } from "./resources.js";

/** Told of each change that comes from the cluster. One of the two is `undefined` for a new or a deleted object. */
export type Listener<T> = (current: T | undefined, previous: T | undefined) => void;

/**
 * A local copy of one kind of object. Our own writes enter at once, and an object never goes back to an
 * older version, so nobody acts twice because the watch is behind.
 */
export class Store<T extends KubeObject> {
  private readonly objects = new Map<string, T>();
  private readonly indexes: Index<T>[] = [];
  private readonly listeners: Listener<T>[] = [];
  private readonly deletionListeners: ((object: T) => void)[] = [];
  /** For each `fetch` under way: the UIDs of what has been deleted since it began. */
  private readonly deletionsMeanwhile = new Set<Set<string>>();
  private readonly progress = new Map<string, { version: string; listedAt: number }>();

  /**
   * @param slim Drops what nobody reads, before an object is kept.
   * @param scopeOf For a store that several watches fill: names the one that covers an object.
   * @param wants For what no selector can say. An object that it turns down is treated as one that a selector hides.
   */
  constructor(
    readonly slim: (object: T, previous?: T) => T = (object) => object,
    private readonly scopeOf: (object: T) => string = () => "",
    private readonly wants: (object: T, previous?: T) => boolean = () => true,
  ) {}

  /** The store has seen every change up to this version. */
  version(scope = ""): string {
    return this.progress.get(scope)?.version ?? "0";
  }

  /** When the last whole list came. Every change since then has been seen, or will be. */
  listedAt(scope = ""): number {
    return this.progress.get(scope)?.listedAt ?? Infinity;
  }

  get(key: string): T | undefined {
    return this.objects.get(key);
  }

  all(): T[] {
    return [...this.objects.values()];
  }

  /** Returns a look-up by `groupOf`. Call it before the store is filled. */
  index(groupOf: (object: T) => string | undefined): (group: string) => T[] {
    return this.indexByEach((object) => {
      const group = groupOf(object);
      return group === undefined ? [] : [group];
    });
  }

  /** As `index`, for objects that can be in several groups. */
  indexByEach(groupsOf: (object: T) => string[]): (group: string) => T[] {
    const index = new Index(groupsOf);
    this.indexes.push(index);
    return (group) => index.find(group);
  }

  onChange(listener: Listener<T>): void {
    this.listeners.push(listener);
  }

  /** Told the last state of each object whose deletion the watch has seen. A new list cannot give that. */
  onDeleted(listener: (object: T) => void): void {
    this.deletionListeners.push(listener);
  }

  /** Takes the answer to one of our writes. */
  written(object: T): void {
    const { resourceVersion } = object.metadata;
    const key = keyOf(object.metadata);
    if (isNewer(resourceVersion, this.version(this.scopeOf(object))) && this.isBehind(key, resourceVersion)) {
      this.put(key, this.slim(object, this.get(key)));
    }
  }

  /** Takes the answer to one of our reads. News is announced here, since the watch's copy of it will be ignored. */
  read(object: T): void {
    const key = keyOf(object.metadata);
    const previous = this.get(key);
    this.written(object);
    if (this.get(key) !== previous) this.announce(this.get(key), previous);
  }

  /** As `read`, for objects that the watch may have passed over before they were wanted. Resolves to what was found. */
  async fetch(find: () => Promise<T[]>): Promise<T[]> {
    const deleted = new Set<string>();
    this.deletionsMeanwhile.add(deleted);
    const found = await find().finally(() => this.deletionsMeanwhile.delete(deleted));
    for (const object of found.filter((object) => this.isWanted(object) && !deleted.has(object.metadata.uid))) {
      const key = keyOf(object.metadata);
      const previous = this.get(key);
      if (!this.isBehind(key, object.metadata.resourceVersion)) continue;
      this.put(key, this.slim(object, previous));
      this.announce(this.get(key), previous);
    }
    return found;
  }

  isWanted(object: T): boolean {
    return this.wants(object, this.get(keyOf(object.metadata)));
  }

  /** Notes that we deleted an object. The watch removes it when it is really gone. */
  deleting({ metadata }: T): void {
    const known = this.get(keyOf(metadata));
    if (known?.metadata.uid !== metadata.uid) return;
    this.put(keyOf(metadata), {
      ...known,
      metadata: { deletionTimestamp: new Date().toISOString(), ...known.metadata },
    });
  }

  watched(type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK", object: T, scope = ""): void {
    const version = object.metadata.resourceVersion;
    this.progress.set(scope, { version, listedAt: this.listedAt(scope) });
    const key = keyOf(object.metadata);
    if (type === "BOOKMARK" || !this.isBehind(key, version)) return;
    if (type === "DELETED") for (const deleted of this.deletionsMeanwhile) deleted.add(object.metadata.uid);
    const previous = this.get(key);
    const isWanted = this.isWanted(object);
    if (!isWanted && !previous) return;
    const current = type === "DELETED" || !isWanted ? undefined : this.slim(object, previous);
    this.put(key, current);
    if (current) return this.announce(current, previous);
    const last = this.slim(object, previous);
    for (const listener of this.deletionListeners) listener(last);
    this.announce(undefined, last);
  }

  /** For `listed`. What has not changed is the object that we hold, so a new list is no second copy of the store. */
  slimListed(object: T): T {
    const known = this.get(keyOf(object.metadata));
    const { uid, resourceVersion } = object.metadata;
    return known?.metadata.uid === uid && known.metadata.resourceVersion === resourceVersion
      ? known
      : this.slim(object, known);
  }

  /** Takes a whole list of slim objects at once, so that half a list never looks like deletions. */
  listed(objects: T[], version: string, scope = ""): void {
    const fresh = new Map(objects.map((object) => [keyOf(object.metadata), object]));
    const changes = [...new Set([...this.objects.keys(), ...fresh.keys()])]
      .map((key) => ({ key, current: fresh.get(key), previous: this.get(key) }))
      .filter(({ current, previous }) => current?.metadata.resourceVersion !== previous?.metadata.resourceVersion)
      .filter(
        ({ previous }) =>
          !previous || (this.scopeOf(previous) === scope && !this.wasWrittenAfter(previous, version, scope)),
      );
    this.progress.set(scope, { version, listedAt: Date.now() });
    for (const { key, current } of changes) this.put(key, current);
    for (const { current, previous } of changes) this.announce(current, previous);
  }

  /** A list older than the watch means that etcd was restored, and then the list is right. */
  private wasWrittenAfter({ metadata }: T, listVersion: string, scope: string): boolean {
    return isNewer(metadata.resourceVersion, listVersion) && !isNewer(this.version(scope), listVersion);
  }

  private isBehind(key: string, version: string): boolean {
    return isNewer(version, this.get(key)?.metadata.resourceVersion ?? "0");
  }

  private put(key: string, object: T | undefined): void {
    for (const index of this.indexes) index.move(this.get(key), object);
    if (object) this.objects.set(key, object);
    else this.objects.delete(key);
  }

  private announce(current: T | undefined, previous: T | undefined): void {
    for (const listener of this.listeners) listener(current, previous);
  }
}

class Index<T> {
  // Groups are small, and an array without room to grow costs far less memory than a Set.
  private readonly groups = new Map<string, T[]>();

  constructor(private readonly groupsOf: (object: T) => string[]) {}

  find(group: string): T[] {
    return this.groups.get(group)?.slice() ?? [];
  }

  move(previous: T | undefined, current: T | undefined): void {
    for (const from of previous ? this.groupsOf(previous) : []) {
      const members = this.groups.get(from) ?? [];
      if (previous && members.length > 1) this.groups.set(from, members.toSpliced(members.indexOf(previous), 1));
      else this.groups.delete(from);
    }
    if (!current) return;
    for (const to of this.groupsOf(current)) this.groups.set(to, (this.groups.get(to) ?? []).concat([current]));
  }
}

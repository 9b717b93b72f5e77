import type { KubeObject } from "../../../kube/resources.js";
import type { Store } from "../../../kube/store.js";
import type { Entry, Json, Resource } from "../journal.js";
import type { Cluster } from "../world/cluster.js";
import { selector } from "../world/rest.js";
import type { Network } from "./network.js";

const WATCH_MS = 4;

/** Stands in for one watch: it fills a store with a list, and then with each change, in order and in its own time. */
export class Feed {
  private readonly backlog: (() => void)[] = [];
  private readonly isSelected: (object: Json) => boolean;
  private isDelivering = false;
  private endWatch?: () => void;
  private isStopped = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly network: Network,
    private readonly resource: Resource,
    private readonly store: Store<KubeObject>,
    labelSelector?: string,
  ) {
    this.isSelected = selector({ labelSelector });
  }

  /** Resolves once the store holds the list. */
  list(): Promise<void> {
    const { api, clock, troubles } = this.cluster;
    return new Promise((resolve) => {
      const takeList = (): void => {
        if (this.isStopped) return;
        const { version } = api;
        const objects = api.list(this.resource).filter(this.isSelected);
        this.endWatch = api.watch(this.resource, (change) => this.pass(change));
        this.enqueue(() => {
          const wanted = objects.filter((object) => this.store.isWanted(object));
          this.store.listed(
            wanted.map((object) => this.store.slimListed(object)),
            version,
          );
          resolve();
        });
      };
      clock.after(this.network.oneWayMs(), () => troubles.whenFreeOf("expiry", this.resource, takeList));
    });
  }

  /** As after a 410: what happens until the next list is never seen. */
  expire(): void {
    if (!this.endWatch) return;
    this.endWatch();
    this.endWatch = undefined;
    void this.list();
  }

  stop(): void {
    this.isStopped = true;
    this.endWatch?.();
  }

  private pass({ object, previous, isGone }: Entry<"change">): void {
    const [was, is] = [previous !== undefined && this.isSelected(previous), !isGone && this.isSelected(object)];
    if (was || is) this.enqueue(() => this.store.watched(is ? (was ? "MODIFIED" : "ADDED") : "DELETED", object));
  }

  private enqueue(delivery: () => void): void {
    this.backlog.push(delivery);
    if (!this.isDelivering) this.deliverNext();
  }

  /** One at a time, so that the operator can act on each state that the store goes through. */
  private deliverNext(): void {
    this.isDelivering = this.backlog.length > 0;
    if (!this.isDelivering) return;
    this.cluster.troubles.whenFreeOf("lag", this.resource, () =>
      this.network.toOperator(this.cluster.delay(WATCH_MS), () => {
        this.backlog.shift()();
        this.deliverNext();
      }),
    );
  }
}

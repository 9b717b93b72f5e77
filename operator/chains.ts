import type { Neighbours } from "../core/decision/observation.js";
import { descendantsOf, parentsOf, type Link } from "../core/policy/chain/shape.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { keyOf } from "../kube/resources.js";
import type { Store } from "../kube/store.js";
import { PRIORITY, type Priority } from "./priority.js";

/** Finds the jobs that run after a job, and wakes them when it has changed. */
export class Chains {
  private readonly naming: (parentKey: string) => ScheduledJob[];

  constructor(
    private readonly store: Store<ScheduledJob>,
    private readonly wakeAll: (jobs: ScheduledJob[], priority: Priority) => void,
  ) {
    this.naming = store.indexByEach(({ metadata: { namespace }, spec }) =>
      parentsOf(spec).map((name) => keyOf({ namespace, name })),
    );
  }

  /** A job that is being deleted is no longer worked on, so nobody may wait for it. */
  neighboursIn(namespace: string): Neighbours {
    const isAlive = ({ metadata }: ScheduledJob): boolean => !metadata.deletionTimestamp;
    return {
      named: (name) => [this.store.get(keyOf({ namespace, name }))].find((job) => job && isAlive(job)),
      after: (name) => this.naming(keyOf({ namespace, name })).filter(isAlive),
    };
  }

  wakeBelow({ metadata: { namespace, name } }: ScheduledJob): void {
    const { after } = this.neighboursIn(namespace);
    const children = after(name);
    if (children.length === 0) return;
    this.wakeAll(children, PRIORITY.event);
    // Those further down seldom have anything to do yet.
    const linksAfter = (parent: string): (Link & { job?: ScheduledJob })[] =>
      after(parent).map((job) => ({ name: job.metadata.name, spec: job.spec, job }));
    const below = descendantsOf<Link & { job?: ScheduledJob }>({ name, spec: {} }, linksAfter).slice(children.length);
    this.wakeAll(
      below.flatMap(({ job }) => job ?? []),
      PRIORITY.sweep,
    );
  }
}

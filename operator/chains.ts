import type { Neighbours } from "../core/decision/observation.js";
import { descendantsOf, parentsOf, type Link } from "../core/policy/chain/shape.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { keyOf } from "../kube/resources.js";
import type { Store } from "../kube/store.js";
import { LaterWakes, type WakeAll } from "./later-wakes.js";
import { PRIORITY } from "./priority.js";

type JobLink = Link & { job?: ScheduledJob };

/** Finds the jobs that run after a job, and wakes them when it has changed. */
export class Chains {
  private readonly naming: (parentKey: string) => ScheduledJob[];
  private readonly later: LaterWakes;

  constructor(
    private readonly store: Store<ScheduledJob>,
    private readonly wakeAll: WakeAll,
  ) {
    this.later = new LaterWakes(wakeAll);
    this.naming = store.indexByEach(({ metadata: { namespace }, spec }) =>
      parentsOf(spec).map((name) => keyOf({ namespace, name })),
    );
  }

  /** A job that is being deleted is no longer worked on, so nobody may wait for it. */
  neighboursIn(namespace: string): Neighbours {
    const isAlive = ({ metadata }: ScheduledJob): boolean => !metadata.deletionTimestamp;
    return {
      named: (name) => {
        const job = this.store.get(keyOf({ namespace, name }));
        return job && isAlive(job) ? job : undefined;
      },
      after: (name) => this.naming(keyOf({ namespace, name })).filter(isAlive),
    };
  }

  wakeBelow({ metadata }: ScheduledJob): void {
    const { after } = this.neighboursIn(metadata.namespace);
    const children = after(metadata.name);
    this.wakeAll(children, PRIORITY.event);
    if (children.every((child) => after(child.metadata.name).length === 0)) return;

    const linksAfter = (parent: string): JobLink[] =>
      after(parent).map((job) => ({ name: job.metadata.name, spec: job.spec, job }));
    // Those further down are usually woken by their own parents. This is for when a parent is no part of the wave.
    this.later.wake(keyOf(metadata), () =>
      descendantsOf<JobLink>({ name: metadata.name, spec: {} }, linksAfter).flatMap(({ job }) => job ?? []),
    );
  }
}

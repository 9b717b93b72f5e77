// A job's chain, as the rules of chains see it.
import { memberOf } from "./chain-members.js";
import { groupBy } from "./group-by.js";
import { descendantsOf, parentsOf } from "./policy/chain/shape.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";

export type Relative = ReturnType<typeof memberOf>;

/** The jobs of one namespace at one moment. As for the operator, one that is being deleted is gone. */
export class Relatives {
  readonly all: Relative[];
  private readonly byName: Map<string, Relative>;
  private readonly linksFrom: Map<string, { child: Relative }[]>;

  constructor(jobs: ScheduledJob[]) {
    this.all = jobs.filter(({ metadata }) => !metadata.deletionTimestamp).map(memberOf);
    this.byName = new Map(this.all.map((member) => [member.name, member]));
    const links = this.all.flatMap((child) => parentsOf(child.spec).map((parent) => ({ parent, child })));
    this.linksFrom = groupBy(links, ({ parent }) => parent);
  }

  readonly find = (name: string): Relative | undefined => this.byName.get(name);

  readonly childrenOf = (name: string): Relative[] => (this.linksFrom.get(name) ?? []).map(({ child }) => child);

  below(job: ScheduledJob): Relative[] {
    return descendantsOf(memberOf(job), this.childrenOf);
  }
}

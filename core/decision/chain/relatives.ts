import { memberOf } from "../../chain-members.js";
import type { Member } from "../../policy/chain/member.js";
import { placeInChain, type Find, type Place } from "../../policy/chain/shape.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import type { Observation } from "../observation.js";

/** A job's chain. A job that is in none is its own head. */
export interface Chain {
  /** The job itself, as it is stored. */
  self: Member;
  head?: ScheduledJob;
  place: Place<Member>;
  find: Find<Member>;
  childrenOf: (name: string) => Member[];
}

export function chainOf({ scheduledJob, neighbours }: Pick<Observation, "scheduledJob" | "neighbours">): Chain {
  const self = memberOf(scheduledJob);
  const members = new Map([[self.name, self]]);
  const remembered = (job: ScheduledJob): ReturnType<typeof memberOf> => {
    const member = members.get(job.metadata.name) ?? memberOf(job);
    members.set(member.name, member);
    return member;
  };
  const find = (name: string): ReturnType<typeof memberOf> | undefined => {
    const job = neighbours.named(name);
    return job && remembered(job);
  };
  const place = placeInChain(self, find);
  return {
    self,
    head: place.head?.scheduledJob,
    place,
    find,
    childrenOf: (name) => neighbours.after(name).map(remembered),
  };
}

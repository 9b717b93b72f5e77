import { memberOf } from "../../chain-members.js";
import type { Member } from "../../policy/chain/member.js";
import { checkRerunInChain } from "../../policy/chain/rerun.js";
import { descendantsOf } from "../../policy/chain/shape.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import { findOccurrenceToRerun } from "../../stops-and-reruns.js";
import type { WrittenTime } from "../../written-time.js";
import type { Chain } from "../chain/relatives.js";

/**
 * The scheduled time that a rerun is of. Throws an InputError if the job, or its chain, may not run for it again.
 * @param at Without it, the latest time that failed.
 * @param only The rerun does not carry on down the chain.
 */
export function timeToRerun(job: ScheduledJob, chain: Chain, at: WrittenTime | undefined, only = false): string {
  const time = findOccurrenceToRerun(job, job.status, at, chain.head);
  const member: Member = memberOf(job);
  checkRerunInChain(member, time, only ? [] : descendantsOf(member, chain.childrenOf), chain.find);
  return time;
}

// The Jobs that need no run, because they have their verdict or are not to have one.
import { isAtGate } from "../../cronjob/jobs.js";
import { unlessEmpty } from "../../json.js";
import type { Job } from "../../kubernetes.js";
import type { Ledger } from "../../resource/ledger.js";

/** A dropped Job that someone has started all the same needs a run again. */
export function isRecorded({ recorded, dropped }: Ledger, job: Job): boolean {
  const { uid } = job.metadata;
  return (recorded?.includes(uid) ?? false) && (isAtGate(job) || !dropped?.includes(uid));
}

export function withRecorded(ledger: Ledger, jobUid: string, isDropped = false): Ledger {
  const { recorded = [], dropped } = ledger;
  return { ...ledger, recorded: [...recorded, jobUid], dropped: isDropped ? [...(dropped ?? []), jobUid] : dropped };
}

export function withoutRecord(ledger: Ledger, jobUid: string): Ledger {
  return keepRecords(ledger, (uid) => uid !== jobUid);
}

export function keepRecords(ledger: Ledger, isKept: (jobUid: string) => boolean): Ledger {
  const dropped = ledger.dropped?.filter(isKept);
  return { ...ledger, recorded: ledger.recorded?.filter(isKept), dropped: unlessEmpty(dropped) };
}

// What a job owes to the archive.
import { storedSize } from "../json.js";
import type { Entry, Gap } from "../resource/archive.js";
import { firstTimeOf } from "../resource/runs.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";

/** For verdicts and for actions each, so that a job's skips never crowd out who paused it. */
export const OWED_LIMIT = 100;
/** A job that passed etcd's 1.5 MiB could take no further verdict. The rest of that is for its metadata. */
const JOB_BYTES = 1024 * 1024;
/** What the fullest status still has room for. */
const LEAST_BYTES = 16 * 1024;
/** Enough for a gap of each cause. */
const GAP_BYTES = 512;

/** It counts also in a status that came from a backup, since writing an entry a second time changes nothing. */
export function owedBy({ status }: ScheduledJob): Entry[] {
  return status?.archive?.owed ?? [];
}

/** Names an entry as it is now, so that the receipt for a gap does not settle what it has grown by since. */
export function versionOf({ id, gap }: Entry): string {
  return gap ? [id, gap.verdicts, gap.actions].join("/") : id;
}

/**
 * What finds no room is counted in a gap. It is the newest that gives way: an older entry may have been written
 * already, and then the gap would not be true.
 */
export function oweEntry(owed: Entry[], entry: Entry): Entry[] {
  const isVerdict = ({ run }: Entry): boolean => run !== undefined;
  const alike = owed.filter((other) => !other.gap && !other.isEarlier && isVerdict(other) === isVerdict(entry));
  return alike.length < OWED_LIMIT ? [...owed, entry] : countInGap(owed, entry);
}

/** Only a job with nearly the largest spec and the fullest status has no room for all that it may owe. */
export function fitOwed(owed: Entry[], rest: Pick<ScheduledJob, "spec" | "status">): Entry[] {
  const bytes = storedSize(owed);
  if (bytes <= LEAST_BYTES) return owed;
  let room = Math.max(JOB_BYTES - storedSize(rest), LEAST_BYTES);
  if (bytes <= room) return owed;
  const kept: Entry[] = [];
  const excess: Entry[] = [];
  for (const entry of owed) {
    // One byte more for its comma.
    if (!entry.gap) room -= storedSize(entry) + 1;
    if (entry.gap || room >= GAP_BYTES) kept.push(entry);
    else excess.push(entry);
  }
  return excess.reduce(countInGap, kept);
}

function countInGap(owed: Entry[], entry: Entry): Entry[] {
  const open = owed.find(({ gap }) => gap?.cause === "Overflow");
  const gap = widen(open?.gap, entry);
  return open ? owed.with(owed.indexOf(open), { ...open, gap }) : [...owed, { id: entry.id, time: entry.time, gap }];
}

function widen(gap: Gap | undefined, { run, time }: Entry): Gap {
  const ends = run ? [firstTimeOf(run), run.scheduledTime] : [time];
  const times = [...ends, ...(gap ? [gap.from, gap.to] : [])].sort();
  return {
    cause: "Overflow",
    from: times[0] ?? time,
    to: times.at(-1) ?? time,
    verdicts: (gap?.verdicts ?? 0) + (run ? (run.count ?? 1) : 0),
    actions: (gap?.actions ?? 0) + (run ? 0 : 1),
  };
}

// Enters what is new in a status in `status.archive`, so that one write stores both or neither.
import { forgottenTimeOf } from "../../archive/held.js";
import { includes } from "../../archive/merge.js";
import { fitOwed, owedBy, oweEntry, versionOf } from "../../archive/owed.js";
import { bundleOf, mainContainer } from "../../cronjob/pod.js";
import { asEntries, withoutVerdictOf } from "../../policy/history.js";
import { mayArchiveLog } from "../../policy/keep.js";
import type { Action, ArchiveStatus, Entry } from "../../resource/archive.js";
import type { Run } from "../../resource/status.js";
import { shortHash } from "../../text.js";
import { formatTime } from "../../time.js";
import type { Effects } from "../effects.js";
import type { Announcement } from "../plan.js";
import type { Report } from "../report/report.js";
import type { UnendedRun } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { actionsBetween, isSuspendedIn, type ActionsInput } from "./actions.js";

type Input = ActionsInput & Pick<Situation, "spec" | "jobs" | "archiveReceipts">;

type Content = Omit<Entry, "id" | "time">;

export interface Archived extends Effects {
  archive?: ArchiveStatus;
}

/** @param requested What came of the requests that were taken. */
export function oweArchive(
  input: Input,
  { status, verdicts }: Pick<Report, "status" | "verdicts">,
  { retracted, requested }: { retracted: UnendedRun[]; requested: Action[] },
): Archived {
  const { scheduledJob, stored, archiveReceipts: receipts, installation } = input;
  if (!installation.archive) return {};
  const before = stored.archive;
  const time = formatTime(input.now);
  const contents: Content[] = [
    ...(before ? [] : earlierContents(input)),
    ...retracted.map(({ scheduledTime, trigger, jobName }) => ({ retraction: { scheduledTime, trigger, jobName } })),
    ...[...actionsBetween(input, status), ...requested].map((action) => ({ action })),
    ...asEntries(verdicts).map((run) => contentOf(input, run)),
  ];
  const entries = contents
    .map((content, index) => ({ id: idOf(input, index), time, ...content }))
    .reduce(
      (all, entry) => oweEntry(withoutRetracted(all, entry), entry),
      owedBy(scheduledJob).filter((entry) => !receipts?.settled.has(versionOf(entry))),
    );
  const owed = fitOwed(entries, { spec: input.spec, status: { ...status, archive: undefined } });
  return {
    archive: {
      since: before?.since ?? time,
      isSuspended: isSuspendedIn(input) || undefined,
      ...(owed.length > 0 && { owed, error: (receipts ?? before)?.error }),
    },
    events: isOverflowing(owed) && !isOverflowing(before?.owed) ? [OVERFLOW] : [],
  };
}

/**
 * 32 hexadecimal digits, which sort in the order of making, so that what happens within one second is listed in order.
 * One version of a job gets one status write, so no other entry is ever stored under the same.
 */
function idOf({ scheduledJob: { metadata }, now }: Input, index: number): string {
  const hex = (number: number, digits: number): string => Math.floor(number).toString(16).padStart(digits, "0");
  return `${hex(now, 12)}${hex(index, 4)}${shortHash([metadata.uid, metadata.resourceVersion], 16)}`;
}

const OVERFLOW: Announcement = {
  type: "Warning",
  reason: "ArchiveOverflow",
  message:
    "The status has no room for more that is owed to the archive. Until it is written, the rest is only counted.",
};

function isOverflowing(owed: Entry[] = []): boolean {
  return owed.some(({ gap }) => gap?.cause === "Overflow");
}

function contentOf({ spec, jobs, installation }: Input, run: Run): Content {
  const pod = jobs.findLast(({ metadata }) => metadata.name === run.jobName)?.spec.template.spec;
  // Nobody saw the start of a run whose verdict is Unknown.
  const mayHaveLog = run.jobName !== undefined && (run.startTime !== undefined || run.verdict === "Unknown");
  const log = mayArchiveLog(spec, installation.archive) ? "Owed" : "Withheld";
  return {
    run: { ...run, image: mainContainer(pod?.containers)?.image, bundle: bundleOf(pod) },
    log: mayHaveLog ? log : undefined,
  };
}

/** What the status holds when archiving begins, and a gap for what it has forgotten. */
function earlierContents(input: Input): Content[] {
  const { runs = [], lastFailure } = input.stored;
  const held = lastFailure && !runs.some((run) => includes(run, lastFailure)) ? [...runs, lastFailure] : runs;
  const verdicts = held.toReversed().map((run) => ({ ...contentOf(input, run), isEarlier: true }));
  const forgotten = forgottenTimeOf(input.scheduledJob);
  return forgotten ? [{ gap: { cause: "BeforeArchive", ...forgotten } }, ...verdicts] : verdicts;
}

/** The archive heeds a retraction once, so a verdict that it removes must not be written again after it. */
function withoutRetracted(owed: Entry[], { retraction }: Entry): Entry[] {
  if (!retraction) return owed;
  return owed.filter(({ run }) => !run || withoutVerdictOf(retraction, [run]).length > 0);
}

// `history` for a range, for several jobs, or for one that is gone.
import { dependsOnZone, type WrittenRange } from "../../../core/archive/range.js";
import {
  describeGap,
  jobOfRows,
  rangeOfAction,
  rangeOfGap,
  rangeOfVerdict,
  type GapRow,
} from "../../../core/archive/rows.js";
import { zoneOf } from "../../../core/calendar/zone.js";
import { counted } from "../../../core/counted.js";
import { isValidName, resourceNameOf } from "../../../core/job-options.js";
import { plainLine } from "../../../core/plain-text.js";
import type { ScheduledJob } from "../../../core/resource/scheduled-job.js";
import type { Verdict } from "../../../core/resource/status.js";
import { MINUTE } from "../../../core/time.js";
import type { ArchiveOptions, SelectorOptions } from "../../options.js";
import { tell } from "../../output.js";
import { printPages, type PagedFormat } from "../../paged-output.js";
import { actionLayout, dayLayout, verdictLayout } from "../../views/archive.js";
import type { Cluster } from "../cluster.js";
import { selectedJobs } from "../selection.js";
import { dayPages } from "./days.js";
import { Inquiry } from "./inquiry.js";
import { archiveRecord, clusterRecord, type HistoryRecord } from "./record.js";
import { ArchiveServer } from "./server.js";
import { ArchiveTrouble, describeTrouble, withTrouble } from "./trouble.js";

export interface RangeOptions extends ArchiveOptions, SelectorOptions, WrittenRange {
  verdict?: Verdict[];
  actions?: boolean;
  byDay?: boolean;
  output?: PagedFormat;
}

/** The name as the user wrote it, and the job unless that is gone. */
interface Named {
  name: string;
  job?: ScheduledJob;
}

export async function historyInRange(cluster: Cluster, named: Named | undefined, options: RangeOptions): Promise<void> {
  const inquiry = await inquire(cluster, named, options);
  const server = await ArchiveServer.of(cluster, options);
  if (named && !named.job) await checkRemembered(cluster, server, named.name);
  if (!named && (options.byDay || [options.since, options.until].some(dependsOnZone))) {
    tell("Days and times without an offset are those of each job's own zone.");
  }
  const record = await openRecord(server, inquiry, options);
  if (await print(inquiry, record, options)) return;
  const what = options.actions ? "action" : "verdict";
  const isFiltered = options.since ?? options.until ?? options.verdict;
  if (!options.output) tell(isFiltered ? `No ${what} matches.` : `No ${what} is on record.`);
}

async function inquire(cluster: Cluster, named: Named | undefined, options: RangeOptions): Promise<Inquiry> {
  const namespace = cluster.namespaceOrAll;
  if (!named) {
    const { selector } = options;
    const jobs = await selectedJobs(cluster, { namespace, selector });
    return new Inquiry({ namespace, labelSelector: selector }, jobs, options);
  }
  const { name, job } = named;
  return new Inquiry({ namespace, name: resourceNameOf(name) }, job ? [job] : [], options);
}

/** A name that the archive does not know either is more likely a typo than a job with no history. */
async function checkRemembered(cluster: Cluster, server: ArchiveServer, name: string): Promise<void> {
  const query = { namespace: cluster.namespace, name: resourceNameOf(name) };
  const findRow = async (): Promise<unknown> =>
    (await server.newest("verdicts", query)) ?? server.newest("actions", query);
  const row =
    isValidName(query.name) &&
    (await findRow().catch(async (error: unknown) => {
      throw withTrouble(await cluster.noSuchJob(name), error);
    }));
  if (!row) throw await cluster.noSuchJob(name);
  tell(`There is no job "${name}" in the namespace ${cluster.namespace} any more. This is from the archive.`);
}

/** Also says what the record lacks. */
async function openRecord(server: ArchiveServer, inquiry: Inquiry, options: RangeOptions): Promise<HistoryRecord> {
  const { chosen, jobs, widestRange } = inquiry;
  try {
    const record = await archiveRecord(server, jobs, chosen, widestRange);
    for (const gap of inquiry.narrow(record.gaps, rangeOfGap)) tell(plainLine(describeGap(gap, inquiry.labelOf(gap))));
    if (options.actions) tellOfEarlierActions(inquiry);
    return record;
  } catch (error) {
    const isGone = chosen.name !== undefined && jobs.length === 0;
    if (!(error instanceof ArchiveTrouble) || error.kind === "TimeLimit" || isGone) throw error;
    const record = clusterRecord(jobs);
    tell(plainLine(describeTrouble(error, jobs)));
    tell(
      `This is only what the cluster holds: ${options.actions ? HELD_ACTIONS : describeReach(inquiry, record.gaps)}`,
    );
    return record;
  }
}

const HELD_ACTIONS = "the pauses and silences in force, and who asked for or stopped the runs that are still kept.";

function describeReach(inquiry: Inquiry, forgotten: GapRow[]): string {
  const [shortest] = forgotten.toSorted((a, b) => rangeOfGap(b).to - rangeOfGap(a).to);
  const isOne = inquiry.chosen.name !== undefined;
  if (!shortest) return `the verdicts since ${isOne ? "the job" : "each job that exists"} was created.`;
  const since = `the verdicts of ${inquiry.labelOf(shortest)} since ${zoneOf(shortest).show(shortest.to)}`;
  const others = forgotten.length > 1 ? ` Those of ${counted(forgotten.length - 1, "more job")} end earlier.` : "";
  return `${since}, and its last failure.${others} See spec.keep.verdicts.`;
}

/** No gap stands for what was done to a job before there was an archive. */
function tellOfEarlierActions(inquiry: Inquiry): void {
  const late = inquiry.jobs.flatMap((job) => {
    const row = jobOfRows(job);
    const since = Date.parse(job.status?.archive?.since ?? "");
    // The operator takes a moment to see a new job.
    const askedFrom = Math.max(inquiry.rangeOf(row).from, Date.parse(job.metadata.creationTimestamp) + MINUTE);
    return askedFrom < since ? { row, since } : [];
  });
  const [latest] = late.sort((a, b) => b.since - a.since);
  if (!latest) return;
  const others = late.length > 1 ? `, and no later for ${counted(late.length - 1, "more job")}` : "";
  const start = `${zoneOf(latest.row).show(latest.since)} for ${inquiry.labelOf(latest.row)}${others}`;
  tell(`Archiving began at ${start}. Earlier actions may be missing.`);
}

function print(inquiry: Inquiry, record: HistoryRecord, options: RangeOptions): Promise<boolean> {
  const { verdict: wanted, output } = options;
  const scope = { hasNamespaces: !inquiry.chosen.namespace, hasNames: inquiry.chosen.name === undefined };
  if (options.byDay) return printPages(dayPages(inquiry, record), dayLayout(scope), output);
  if (options.actions) {
    return printPages(inquiry.narrowPages(record.actions(), rangeOfAction), actionLayout(scope), output);
  }
  const pages = inquiry.narrowPages(
    record.verdicts(wanted),
    rangeOfVerdict,
    (row) => wanted?.includes(row.verdict) ?? true,
  );
  return printPages(pages, verdictLayout(scope), output);
}

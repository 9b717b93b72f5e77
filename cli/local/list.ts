import type { LocalJob } from "../../local/rules/job.js";
import { describeSetBack } from "../../local/rules/leaps.js";
import { recordOf, type JobRecord } from "../../local/rules/state.js";
import { pauseOf, stateOf } from "../../core/policy/state.js";
import type { Run, Status } from "../../core/resource/status.js";
import { formatTime } from "../../core/time.js";
import type { OutputOptions } from "../options.js";
import { printData, printTable, tell, type Cell } from "../output.js";
import type { LocalOptions } from "../../local/options.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { describeDisabled, Toggle } from "../../local/store/toggle.js";
import { counted } from "../../core/counted.js";
import { describeReason } from "../../core/toggle.js";
import { jobsFileOf } from "./jobs.js";
import { verdictCell } from "../verdicts.js";

interface Listing extends Pick<Status, "state" | "nextRunTime"> {
  name: string;
  schedule: string;
  timeZone: string;
  lock: boolean;
  lockName: string;
  tenant?: string;
  waiting: string[];
  running: string[];
  runs: Run[];
  /** How many notifications are owed. */
  unsent: number;
}

const HEADINGS = ["NAME", "SCHEDULE", "LOCK", "LOCK NAME", "STATE", "LAST VERDICT", "NEXT RUN"];

export async function list(options: LocalOptions & OutputOptions): Promise<void> {
  const jobs = await jobsFileOf(options).load();
  const directory = new StateDirectory(options.stateDir);
  const [state, toggle] = [directory.read(), new Toggle(directory)];
  const forAll = toggle.disabled();
  const notes = forAll ? [describeDisabled(forAll)] : [];
  const listings = jobs.map((job) => {
    const annotated = job.disabledReason === undefined ? undefined : { reason: describeReason(job.disabledReason) };
    const disabled = toggle.disabled(job.id) ?? annotated;
    const listing = listingOf(job, recordOf(state, job.id), (forAll ?? disabled) !== undefined);
    if (disabled) notes.push(describeDisabled(disabled, job.name));
    if (listing.unsent > 0) notes.push(`${job.name} has ${counted(listing.unsent, "notification")} still to send.`);
    return listing;
  });

  const watermark = Math.max(0, ...jobs.map(({ id }) => recordOf(state, id)?.watermark ?? 0));
  if (watermark > Date.now()) notes.push(describeSetBack(watermark));

  if (options.output) printData(listings, options.output);
  else printTable(HEADINGS, listings.map(rowOf));
  notes.forEach((note) => tell(note));
}

function listingOf({ name, options, calendar }: LocalJob, record: JobRecord | undefined, isDisabled: boolean): Listing {
  const { schedule, timeZone, lock, lockName = name, tenant, suspend } = options;
  const state = stateOf(pauseOf(suspend, isDisabled));
  const next = state === "Active" ? calendar.next(Math.max(Date.now(), record?.watermark ?? 0)) : Infinity;
  return {
    name,
    schedule,
    timeZone,
    lock,
    lockName,
    tenant,
    state,
    nextRunTime: Number.isFinite(next) ? formatTime(next) : undefined,
    waiting: [...(record?.waiting ?? []), ...(record?.requests?.map(({ scheduledTime }) => scheduledTime) ?? [])].map(
      formatTime,
    ),
    running: record?.running.map(({ scheduledTime }) => formatTime(scheduledTime)) ?? [],
    runs: record?.runs ?? [],
    unsent: record?.outbox?.notifications.length ?? 0,
  };
}

function rowOf({ name, schedule, lock, lockName, state, runs: [last], nextRunTime }: Listing): Cell[] {
  const schedules = schedule.trim().replace(/\s*\n\s*/g, "; ");
  return [
    name,
    schedules,
    lock ? "yes" : "no",
    lock ? lockName : undefined,
    state,
    verdictCell(last?.verdict, last?.reason),
    nextRunTime,
  ];
}

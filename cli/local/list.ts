import type { LocalJob } from "../../local/rules/job.js";
import { recordOf, type JobRecord } from "../../local/rules/state.js";
import { pauseOf, stateOf } from "../../core/policy/state.js";
import type { Run, Status } from "../../core/resource/status.js";
import { formatTime } from "../../core/time.js";
import type { OutputOptions } from "../options.js";
import { printData, printTable, tell, type Cell } from "../output.js";
import type { LocalOptions } from "../../local/options.js";
import { loadJobs } from "../../local/jobs.js";
import { describeDisabled, StateDirectory } from "../../local/state-directory.js";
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
}

const HEADINGS = ["NAME", "SCHEDULE", "LOCK", "LOCK NAME", "STATE", "LAST VERDICT", "NEXT RUN"];

export async function list({ jobs: jobsFile, stateDir, output }: LocalOptions & OutputOptions): Promise<void> {
  const jobs = await loadJobs(jobsFile);
  const directory = new StateDirectory(stateDir);
  const state = directory.read();
  const disabled = directory.disabled();
  const listings = jobs.map((job) => listingOf(job, recordOf(state, job.id), disabled !== undefined));

  if (output) printData(listings, output);
  else printTable(HEADINGS, listings.map(rowOf));
  if (disabled) tell(describeDisabled(disabled));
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
    waiting: record?.waiting.map(formatTime) ?? [],
    running: record?.running.map(({ scheduledTime }) => formatTime(scheduledTime)) ?? [],
    runs: record?.runs ?? [],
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

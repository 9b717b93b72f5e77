import { counted } from "../../core/counted.js";
import { formatTime } from "../../core/time.js";
import type { LocalOptions } from "../../local/options.js";
import type { LocalJob } from "../../local/rules/job.js";
import { describeSetBack } from "../../local/rules/leaps.js";
import { disagreementsAmong } from "../../local/rules/pools.js";
import { recordOf, type JobRecord } from "../../local/rules/state.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import type { OutputOptions } from "../options.js";
import { printData, printTable, tell } from "../output.js";
import type { JobView } from "../views/job-view.js";
import { isFailing, listTable } from "../views/list.js";
import { Viewer } from "./job-view.js";
import { jobsFileOf } from "./jobs.js";

export interface ListOptions extends LocalOptions {
  output?: OutputOptions["output"] | "wide";
  failing?: boolean;
}

interface Listed {
  job: LocalJob;
  view: JobView;
  record?: JobRecord;
}

export async function list({ output, failing, ...options }: ListOptions): Promise<void> {
  const jobs = await jobsFileOf(options).load();
  const viewer = new Viewer(new StateDirectory(options.stateDir), jobs);
  const all = jobs.map((job) => ({ job, view: viewer.viewOf(job), record: recordOf(viewer.state, job.id) }));
  const listed = all.filter(({ view }) => !failing || isFailing(view));
  const views = listed.map(({ view }) => view);

  if (output && output !== "wide") {
    printData(listed.map(listingOf), output);
    for (const note of new Set(views.flatMap(({ pauses }) => pauses.map(({ message }) => message)))) tell(note);
  } else if (failing && views.length === 0) {
    tell(`No job is failing, of ${all.length}.`);
  } else {
    const { headings, rows } = listTable(views, { now: viewer.now, isWide: output === "wide" });
    printTable(headings, rows);
  }

  for (const { view, record } of listed) {
    const unsent = record?.outbox?.notifications.length;
    if (unsent) tell(`${view.name} has ${counted(unsent, "notification")} still to send.`);
  }
  for (const disagreement of disagreementsAmong(jobs)) tell(disagreement);
  const watermark = Math.max(0, ...all.map(({ record }) => record?.watermark ?? 0));
  if (watermark > viewer.now) tell(describeSetBack(watermark));
}

/** A job in `-o json`. Scripts read this, so it only ever gains fields. */
function listingOf({ job, view, record }: Listed): object {
  const { waiting = [], requests = [], running = [], runs = [], outbox } = record ?? {};
  return {
    ...view,
    lockName: job.options.lockName ?? job.name,
    pool: job.options.pool,
    waiting: [...waiting, ...requests.map(({ scheduledTime }) => scheduledTime)].map(formatTime),
    running: running.map(({ scheduledTime }) => formatTime(scheduledTime)),
    runs,
    unsent: outbox?.notifications.length ?? 0,
  };
}

import { formatTime } from "../../core/time.js";
import { readTime, type WrittenTime } from "../../core/written-time.js";
import type { LocalOptions } from "../../local/options.js";
import { addRerun } from "../../local/rules/queue.js";
import { recordOf } from "../../local/rules/state.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import { confirmRerun } from "../confirm.js";
import { print, tell } from "../output.js";
import { findJob } from "./jobs.js";
import { Requester } from "./request.js";
import { currentUser } from "./user.js";

export interface RerunOptions extends LocalOptions {
  at?: WrittenTime;
  wait?: boolean;
}

export async function rerun(name: string, { at, wait, ...options }: RerunOptions): Promise<void> {
  const { job, jobs } = await findJob(name, options);
  const requester = new Requester(job, jobs, options);
  await requester.settleOrphans();
  // A rehearsal on a copy of the state tells which occurrence it is, so that no lock is held while we ask.
  const copy = new StateDirectory(options.stateDir).read();
  const scheduledTime = formatTime(addRerun(copy, job, Date.now(), { at }).scheduledTime);
  await confirmRerun(recordOf(copy, job.id)?.runs, scheduledTime);
  const details = { at: readTime(scheduledTime), by: currentUser() };
  const { runId, turn, isLeftToTicker } = await requester.ask((state) => addRerun(state, job, Date.now(), details));
  const news = `Rerunning ${name} for ${job.calendar.zone.show(turn.scheduledTime)}. Its run is ${runId}.`;
  if (isLeftToTicker && !wait) {
    print(news);
    return requester.awaitStart(runId);
  }
  tell(isLeftToTicker ? news : `${news} No ticker is running, so it runs here.`);
  await requester.seeThrough(runId);
}

import type { WrittenTime } from "../../core/written-time.js";
import type { LocalOptions } from "../../local/options.js";
import { addRerun } from "../../local/rules/queue.js";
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
  const details = { at, by: currentUser() };
  const { runId, turn, isLeftToTicker } = await requester.ask((state) => addRerun(state, job, Date.now(), details));
  const news = `Rerunning ${name} for ${job.calendar.zone.show(turn.scheduledTime)}. Its run is ${runId}.`;
  if (isLeftToTicker && !wait) {
    print(news);
    return requester.awaitStart(runId);
  }
  tell(isLeftToTicker ? news : `${news} No ticker is running, so it runs here.`);
  await requester.seeThrough(runId);
}

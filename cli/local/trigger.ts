import { checkPayload } from "../../core/resource/limits.js";
import type { LocalOptions } from "../../local/options.js";
import { addRequest } from "../../local/rules/queue.js";
import { print, tell } from "../output.js";
import { findJob } from "./jobs.js";
import { Requester } from "./request.js";
import { currentUser } from "./user.js";

export interface TriggerOptions extends LocalOptions {
  wait?: boolean;
  payload?: unknown;
}

export async function trigger(name: string, { wait, payload, ...options }: TriggerOptions): Promise<void> {
  const { job, jobs } = await findJob(name, options);
  if (payload !== undefined) checkPayload({ job: job.options.job, payload });
  const requester = new Requester(job, jobs, options);
  const details = { payload: JSON.stringify(payload), by: currentUser() };
  const { runId, isLeftToTicker } = await requester.ask((state) => addRequest(state, job, Date.now(), details));
  const news = `Triggered ${name}. Its run is ${runId}.`;
  if (isLeftToTicker && !wait) return print(news);
  tell(isLeftToTicker ? news : `${news} No ticker is running, so it runs here.`);
  await requester.seeThrough(runId);
}

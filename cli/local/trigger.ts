import { checkPayload } from "../../core/resource/limits.js";
import type { LocalOptions } from "../../local/options.js";
import { addRequest } from "../../local/rules/requests.js";
import { print, tell } from "../output.js";
import { findJob } from "./jobs.js";
import { Requester } from "./request.js";
import { currentUser } from "./user.js";

export interface TriggerOptions extends LocalOptions {
  wait?: boolean;
  only?: boolean;
  payload?: unknown;
}

export async function trigger(name: string, { wait, only, payload, ...options }: TriggerOptions): Promise<void> {
  const { job, jobs } = await findJob(name, options);
  if (payload !== undefined) checkPayload({ job: job.options.job, payload });
  const requester = new Requester(job, jobs, options);
  const details = { payload: JSON.stringify(payload), by: currentUser(), only };
  const { asked, isLeftToTicker } = await requester.ask([job], (state) => addRequest(state, job, Date.now(), details));
  const news = `Triggered ${name}. Its run is ${asked[0]?.runId}.`;
  if (isLeftToTicker && !wait) return print(news);
  tell(isLeftToTicker ? news : `${news} No ticker is running, so it runs here.`);
  await requester.seeThrough(asked);
}

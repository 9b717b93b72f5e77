import { describeResumption } from "../../core/policy/chain/resume.js";
import { formatTime } from "../../core/time.js";
import { readTime, type WrittenTime } from "../../core/written-time.js";
import type { LocalOptions } from "../../local/options.js";
import { addRerun, resumptionOf } from "../../local/rules/requests.js";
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
  only?: boolean;
}

export async function rerun(name: string, { at, wait, only, ...options }: RerunOptions): Promise<void> {
  const { job, jobs } = await findJob(name, options);
  const requester = new Requester(job, jobs, options);
  await requester.settleOrphans();
  // A rehearsal on a copy of the state tells which occurrence it is, so that no lock is held while we ask.
  const copy = new StateDirectory(options.stateDir).read();
  const resumption = (at ?? only) ? undefined : resumptionOf(copy, job, jobs);
  const steps = resumption?.steps.map((step) => step.job) ?? [job];
  const first = steps[0]!;
  const rehearsal = addRerun(copy, first, Date.now(), { at: resumption ? readTime(resumption.time) : at, only, jobs });
  const scheduledTime = formatTime(rehearsal.scheduledTime);
  await confirmRerun(recordOf(copy, first.id)?.runs, scheduledTime);

  const details = { at: readTime(scheduledTime), by: currentUser(), only, jobs };
  const { asked, isLeftToTicker } = await requester.ask(steps, (state, step) =>
    addRerun(state, step, Date.now(), details),
  );
  const resuming = resumption && describeResumption(job.id, resumption);
  if (resuming) tell(resuming);
  const isLeft = isLeftToTicker && !wait;
  for (const { job: step, runId } of asked) {
    const news = `Rerunning ${step === job ? name : step.name} for ${step.calendar.zone.show(scheduledTime)}. Its run is ${runId}.`;
    (isLeft ? print : tell)(isLeftToTicker ? news : `${news} No ticker is running, so it runs here.`);
  }
  await (isLeft ? requester.awaitStart(asked) : requester.seeThrough(asked));
}

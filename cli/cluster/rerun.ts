import { randomUUID } from "node:crypto";
import { runRequestId } from "../../core/requests.js";
import { calendarOf } from "../../core/calendar/spread.js";
import { memberOf } from "../../core/chain-members.js";
import { InputError } from "../../core/errors.js";
import { zoneOfJob } from "../../core/job-timing.js";
import { ANNOTATIONS, runJobName } from "../../core/names.js";
import { isObserved, refusalOfAction } from "../../core/observing.js";
import { describeResumption, whereToResume } from "../../core/policy/chain/resume.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { checkRerun, findOccurrenceToRerun, type RerunSetting } from "../../core/stops-and-reruns.js";
import type { WrittenTime } from "../../core/written-time.js";
import { confirmRerun } from "../confirm.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { followRun, tellVerdict, verdictIn } from "./follow-run.js";
import { followWaves } from "./follow-wave.js";
import { waitFor } from "./poll.js";
import { headOf, relativesOf } from "./relatives.js";
import { request } from "./requests.js";
import type { FirstRun } from "./wave-progress.js";

export interface RerunOptions extends ClusterOptions {
  at?: WrittenTime;
  wait?: boolean;
  only?: boolean;
}

/** An ordinary start is far quicker. */
const START_SECONDS = 30;

export async function rerun(name: string, { at, wait, only, ...options }: RerunOptions): Promise<void> {
  const cluster = new Cluster(options);
  const named = await cluster.scheduledJob(name);
  const [head, relatives] = await Promise.all([headOf(cluster, named), relativesOf(cluster, named)]);
  const setting = { head, relatives, only };
  const below = only ? [] : (relatives?.below(named) ?? []);
  const resumption = !at && below.length > 0 ? whereToResume(memberOf(named), below, calendarOf(head)) : undefined;
  const jobs = resumption?.steps.map((step) => step.scheduledJob) ?? [named];
  // The chain of an observed head can still resume at a step below it.
  const observed = jobs.find(isObserved);
  if (observed) throw refusalOfAction(observed);
  const scheduledTime = resumption?.time ?? findOccurrenceToRerun(named, named.status, at, head);
  for (const job of jobs) checkRerun(job, scheduledTime, setting);
  if (!resumption) await confirmRerun(named.status?.runs, scheduledTime);

  const say = wait ? tell : print;
  const explanation = resumption && describeResumption(named.metadata.name, resumption);
  if (explanation) say(explanation);
  const waves: (FirstRun & { commentary: Commentary })[] = [];
  for (const job of jobs) {
    const wave = await askForRerun(cluster, job, scheduledTime, setting);
    waves.push(wave);
    const shown = zoneOfJob(job).show(scheduledTime);
    say(`Rerunning ${explanation ? job.metadata.name : name} for ${shown}. Its Job is ${wave.jobName}.`);
  }
  if (wait && below.length > 0) return followWaves(cluster, waves);
  for (const { job, jobName, commentary } of waves) {
    if (wait) tellVerdict(await followRun(cluster, job, jobName, commentary));
    else await seeToStart(cluster, job, jobName, commentary);
  }
}

async function askForRerun(
  cluster: Cluster,
  job: ScheduledJob,
  scheduledTime: string,
  setting: RerunSetting,
): Promise<FirstRun & { commentary: Commentary }> {
  const check = (current: ScheduledJob): void => checkRerun(current, scheduledTime, setting);
  const value = runRequestId(job, `${scheduledTime}/${randomUUID()}`, setting.only);
  const jobName = runJobName(job.metadata, "Rerun", value);
  const commentary = new Commentary(cluster, jobName);
  const taken = await request(cluster, job, { key: ANNOTATIONS.rerun, value, check, commentary });
  if (![...(taken.status?.active ?? []), ...(taken.status?.runs ?? [])].some((run) => run.jobName === jobName)) {
    check(taken);
    throw new InputError(
      `The operator has refused the rerun. See why: kubectl events -n ${cluster.namespace} --for sj/${job.metadata.name}`,
    );
  }
  return { job, jobName, scheduledTime, commentary };
}

async function seeToStart(cluster: Cluster, job: ScheduledJob, jobName: string, commentary: Commentary): Promise<void> {
  const current = await waitFor("the run to start", START_SECONDS, async () => {
    const current = await cluster.refresh(job);
    const run = current.status?.active?.find((run) => run.jobName === jobName);
    return !run || run.admitted || (run.waiting && run.waiting.reason !== "Starting") ? current : undefined;
  });
  if (!current) {
    return tell(`It has not started yet. See: cronward describe ${job.metadata.name} -n ${cluster.namespace}`);
  }
  await commentary.update(current);
  tellVerdict(verdictIn(current, jobName));
}

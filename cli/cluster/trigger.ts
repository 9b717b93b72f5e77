import { randomUUID } from "node:crypto";
import { runRequestId } from "../../core/requests.js";
import { ANNOTATIONS, runJobName } from "../../core/names.js";
import { checkPayload } from "../../core/resource/limits.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { followRun, tellVerdict, verdictIn } from "./follow-run.js";
import { followWaves } from "./follow-wave.js";
import { relativesOf } from "./relatives.js";
import { request } from "./requests.js";

export interface TriggerOptions extends ClusterOptions {
  wait?: boolean;
  only?: boolean;
  payload?: unknown;
}

export async function trigger(name: string, { wait, only, payload, ...options }: TriggerOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.managedJob(name);
  if (payload !== undefined) checkPayload({ job: scheduledJob.spec.job, payload });
  const value = runRequestId(scheduledJob, randomUUID(), only);
  const jobName = runJobName(scheduledJob.metadata, "Manual", value);
  const commentary = new Commentary(cluster, jobName);
  const beside = {
    [ANNOTATIONS.triggerPayload]: payload === undefined ? null : JSON.stringify({ trigger: value, payload }),
  };
  const relatives = wait && !only ? await relativesOf(cluster, scheduledJob) : undefined;
  await request(cluster, scheduledJob, { key: ANNOTATIONS.trigger, value, beside, commentary });

  (wait ? tell : print)(`Triggered ${name}. Its Job is ${jobName}.`);
  if (relatives?.below(scheduledJob).length) return followWaves(cluster, [{ job: scheduledJob, jobName }]);
  tellVerdict(
    wait
      ? await followRun(cluster, scheduledJob, jobName, commentary)
      : verdictIn(await cluster.refresh(scheduledJob), jobName),
  );
}

import { reasonKeyOf, removing } from "../../core/authors.js";
import { ANNOTATIONS } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { formatTime } from "../../core/time.js";
import { keysAround } from "../../core/until.js";
import { describeClearedSilence, describeNewSilence } from "../action-results.js";
import type { EndOptions } from "../options.js";
import { print } from "../output.js";
import { signerFor } from "./author.js";
import { annotateEach, chooseJobs, type ChoiceOptions } from "./chosen-jobs.js";
import { Cluster } from "./cluster.js";
import { awaitEffect } from "./effect.js";
import { endsFor } from "./job-ends.js";

export interface SilenceOptions extends ChoiceOptions, EndOptions {
  reason?: string;
  timeout: number;
}

const KEY = ANNOTATIONS.silencedUntil;

export async function silence(name: string | undefined, options: SilenceOptions): Promise<void> {
  const cluster = new Cluster(options);
  const { jobs, description, refresh } = await chooseJobs(cluster, name, options);
  const ends = endsFor(jobs, options);
  const sign = await signerFor(cluster);
  await annotateEach(cluster, jobs, (job) => ({
    ...sign(job, KEY, formatTime(ends.of(job))),
    [reasonKeyOf(KEY)]: options.reason || null,
  }));
  const isShownBy = (job: ScheduledJob): boolean => ends.isMet(job, job.status?.silenced?.until);
  await awaitEffect(options.timeout, { participle: "silenced", jobs: refresh, isShownBy });
  print(describeNewSilence(description, ends.shown));
}

export async function clearSilence(name: string | undefined, options: SilenceOptions): Promise<void> {
  const cluster = new Cluster(options);
  const { jobs, description, refresh } = await chooseJobs(cluster, name, options);
  await annotateEach(cluster, jobs, () => removing(keysAround(KEY)));
  const isShownBy = ({ status }: ScheduledJob): boolean => !status?.silenced;
  await awaitEffect(options.timeout, { participle: "no longer silenced", jobs: refresh, isShownBy });
  const wasAnySilenced = jobs.some(({ status }) => status?.silenced);
  print(describeClearedSilence(description, wasAnySilenced));
}

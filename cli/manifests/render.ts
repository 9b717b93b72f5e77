import { Calendar } from "../../core/calendar/calendar.js";
import { timingOf } from "../../core/calendar/spread.js";
import { RUNNER_RESOURCES } from "../../core/cronjob/pod.js";
import { renderCronJob, type CronJobManifest } from "../../core/cronjob/render.js";
import { pinnedTicking } from "../../core/cronjob/ticking.js";
import { parseSpec } from "../../core/resource/parse.js";
import { checkPodTypes } from "../../core/resource/pod-types.js";
import type { OutputOptions } from "../options.js";
import { printObjects } from "../output.js";
import { readScheduledJobs, type WrittenJob } from "./scheduled-jobs.js";

export interface RenderOptions extends OutputOptions {
  filename: string;
  runnerImage: string;
  namespace: string;
}

export async function render({ filename, output, ...options }: RenderOptions): Promise<void> {
  printObjects(await readScheduledJobs(filename, (job) => renderOne(job, options)), output);
}

function renderOne(
  { metadata, spec }: WrittenJob,
  { runnerImage, namespace }: Pick<RenderOptions, "runnerImage" | "namespace">,
): CronJobManifest {
  checkPodTypes(spec);
  const job = { metadata: { name: metadata.name, namespace: metadata.namespace ?? namespace }, spec: parseSpec(spec) };
  const cronJob = renderCronJob(job, { runner: { image: runnerImage, resources: RUNNER_RESOURCES } });
  const [calendar, now] = [Calendar.of(timingOf(job)), Date.now()];
  const pin = !job.spec.suspend && calendar.needsPin(now) && pinnedTicking(calendar.next(now), now);
  return {
    ...cronJob,
    metadata: { ...cronJob.metadata, namespace: metadata.namespace },
    spec: { ...cronJob.spec, ...pin },
  };
}

import { timingOf } from "../../core/calendar/spread.js";
import { RUNNER_RESOURCES } from "../../core/cronjob/pod.js";
import { renderCronJob, type CronJobManifest } from "../../core/cronjob/render.js";
import { pinnedTicking } from "../../core/cronjob/ticking.js";
import { groupBy } from "../../core/group-by.js";
import { calendarsNamedIn } from "../../core/job-options.js";
import { isObserved } from "../../core/observing.js";
import { Agenda } from "../../core/policy/agenda/agenda.js";
import type { Link } from "../../core/policy/chain/shape.js";
import type { FindCalendar } from "../../core/resource/calendar.js";
import { parseSpec } from "../../core/resource/parse.js";
import { checkPodTypes } from "../../core/resource/pod-types.js";
import type { OutputOptions } from "../options.js";
import { printObjects, tell } from "../output.js";
import { parentsFirst } from "../partial-chains.js";
import { operatorNotes } from "./operator-notes.js";
import { readScheduledJobs } from "./scheduled-jobs.js";
import type { WrittenObject } from "./written.js";

export interface RenderOptions extends OutputOptions {
  filename: string;
  runnerImage: string;
  namespace: string;
}

export async function render({ filename, output, ...options }: RenderOptions): Promise<void> {
  const rendered = await readScheduledJobs(
    filename,
    (job, findCalendar) => renderOne(job, findCalendar, options),
    options.namespace,
  );
  for (const neighbours of groupBy(rendered, ({ namespace }) => namespace).values()) parentsFirst(neighbours);
  const cronJobs = rendered.flatMap(({ cronJob }) => cronJob ?? []);
  if (cronJobs.length > 0 || output === "json") printObjects(cronJobs, output);
}

function renderOne(
  { metadata, spec }: WrittenObject,
  findCalendar: FindCalendar,
  { runnerImage, namespace }: Pick<RenderOptions, "runnerImage" | "namespace">,
): Link & { namespace: string; cronJob?: CronJobManifest } {
  checkPodTypes(spec);
  const job = { metadata: { name: metadata.name, namespace: metadata.namespace ?? namespace }, spec: parseSpec(spec) };
  if (isObserved(job)) {
    tell(`Note: ${metadata.name}: it observes the CronJob that has its name, and becomes none itself.`);
    return { ...job.metadata, spec: job.spec };
  }
  const cronJob = renderCronJob(job, { runner: { image: runnerImage, resources: RUNNER_RESOURCES } });
  const agenda = Agenda.of(timingOf(job), job.spec, findCalendar);
  const now = Date.now();
  agenda.check(now);
  for (const note of operatorNotes(job.spec)) tell(`Note: ${metadata.name}: ${note}`);
  for (const name of calendarsNamedIn(job.spec).filter((name) => !findCalendar(name))) {
    tell(
      `Note: ${metadata.name}: the Calendar "${name}" is not in the file. Unless the cluster has it, the job does not run.`,
    );
  }
  const { calendar } = agenda;
  const pin = !job.spec.suspend && calendar.needsPin(now) && pinnedTicking(calendar.next(now), now);
  return {
    ...job.metadata,
    spec: job.spec,
    cronJob: {
      ...cronJob,
      metadata: { ...cronJob.metadata, namespace: metadata.namespace },
      spec: { ...cronJob.spec, ...pin },
    },
  };
}

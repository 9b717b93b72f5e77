import { z } from "zod";
import { Calendar } from "../../core/calendar/calendar.js";
import { timingOf } from "../../core/calendar/spread.js";
import { RUNNER_RESOURCES } from "../../core/cronjob/pod.js";
import { renderCronJob, type CronJobManifest } from "../../core/cronjob/render.js";
import { pinnedTicking } from "../../core/cronjob/ticking.js";
import { InputError } from "../../core/errors.js";
import { API_VERSION, KIND } from "../../core/names.js";
import { parseSpec } from "../../core/resource/parse.js";
import type { OutputOptions } from "../options.js";
import { printObjects, tell } from "../output.js";
import { locating, passedOver, readManifests, type Manifest } from "./documents.js";
import { displayName, readUserFile } from "./read-file.js";

export interface RenderOptions extends OutputOptions {
  filename: string;
  runnerImage: string;
  namespace: string;
}

const metadataSchema = z.object({ name: z.string().min(1), namespace: z.string().optional() });

export async function render({ filename, output, ...options }: RenderOptions): Promise<void> {
  const cronJobs: CronJobManifest[] = [];
  for (const manifest of readManifests(await readUserFile(filename), displayName(filename))) {
    const { object } = manifest;
    if (object.kind === KIND) cronJobs.push(locating(manifest, () => renderOne(object, options)));
    else tell(passedOver(manifest));
  }
  if (cronJobs.length === 0) throw new InputError(`${displayName(filename)} holds no ${KIND}.`);
  printObjects(cronJobs, output);
}

function renderOne(
  object: Manifest["object"],
  { runnerImage, namespace }: Pick<RenderOptions, "runnerImage" | "namespace">,
): CronJobManifest {
  if (object.apiVersion !== API_VERSION) throw new InputError(`apiVersion: it must be ${API_VERSION}`);
  const { data: metadata } = metadataSchema.safeParse(object.metadata);
  if (!metadata) throw new InputError("metadata.name: it is required, as a string");
  const job = { metadata: { namespace, ...metadata }, spec: parseSpec(object.spec) };
  const cronJob = renderCronJob(job, { runner: { image: runnerImage, resources: RUNNER_RESOURCES } });
  const [calendar, now] = [Calendar.of(timingOf(job)), Date.now()];
  const pin = !job.spec.suspend && calendar.needsPin(now) && pinnedTicking(calendar.next(now), now);
  return {
    ...cronJob,
    metadata: { ...cronJob.metadata, namespace: metadata.namespace },
    spec: { ...cronJob.spec, ...pin },
  };
}

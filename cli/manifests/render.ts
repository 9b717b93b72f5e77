import { z } from "zod";
import { renderCronJob, type CronJobManifest } from "../../core/cronjob/render.js";
import { InputError } from "../../core/errors.js";
import { API_VERSION, KIND } from "../../core/names.js";
import { parseSpec } from "../../core/resource/parse.js";
import type { OutputOptions } from "../options.js";
import { printObjects, tell } from "../output.js";
import { locating, readManifests, type Manifest } from "./documents.js";
import { displayName, readUserFile } from "./read-file.js";

export interface RenderOptions extends OutputOptions {
  filename: string;
  runnerImage: string;
}

const metadataSchema = z.object({ name: z.string().min(1), namespace: z.string().optional() });

export async function render({ filename, runnerImage, output }: RenderOptions): Promise<void> {
  const cronJobs: CronJobManifest[] = [];
  for (const manifest of readManifests(await readUserFile(filename), displayName(filename))) {
    const { object, locate } = manifest;
    if (object.kind === KIND) cronJobs.push(locating(manifest, () => renderOne(object, runnerImage)));
    else tell(`${locate()}: passed over, as its kind is ${JSON.stringify(object.kind) ?? "missing"}.`);
  }
  if (cronJobs.length === 0) throw new InputError(`${displayName(filename)} holds no ${KIND}.`);
  printObjects(cronJobs, output);
}

function renderOne(object: Manifest["object"], image: string): CronJobManifest {
  if (object.apiVersion !== API_VERSION) throw new InputError(`apiVersion: it must be ${API_VERSION}`);
  const { data: metadata } = metadataSchema.safeParse(object.metadata);
  if (!metadata) throw new InputError("metadata.name: it is required, as a string");
  return renderCronJob({ metadata, spec: parseSpec(object.spec) }, { image });
}

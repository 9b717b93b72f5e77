// A jobs file in YAML. A faulty job refuses it, but a Calendar's days are left to the jobs that name it.
import { InputError } from "../../core/errors.js";
import type { CalendarDescription } from "../../core/job-options.js";
import { checkNotAfterItself } from "../../core/manifest.js";
import { KIND } from "../../core/names.js";
import { checkPodTypes } from "../../core/resource/pod-types.js";
import { localJobOfManifest, type LocalJob } from "../../local/rules/job.js";
import { linkJobs } from "../../local/rules/link.js";
import { isCalendar } from "../manifests/calendars.js";
import { locating, passedOver, readManifests, type Manifest } from "../manifests/documents.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import { writtenObjectOf } from "../manifests/written.js";
import { tell } from "../output.js";

export async function readJobs(path: string): Promise<LocalJob[]> {
  const [jobs, calendars] = [new Map<string, LocalJob>(), [] as CalendarDescription[]];
  const addJob = (manifest: Manifest): void => {
    const written = writtenObjectOf(manifest);
    checkNotAfterItself(written.metadata.name, written.spec);
    checkPodTypes(written.spec);
    const job = localJobOfManifest(written);
    if (jobs.has(job.id)) {
      throw new InputError(
        "metadata.name: an earlier job has this name, and local mode has no namespaces. Rename one.",
      );
    }
    jobs.set(job.id, job);
  };
  const addCalendar = (manifest: Manifest): void => {
    const { metadata, spec } = writtenObjectOf(manifest);
    calendars.push({ name: metadata.name, spec });
  };

  for (const manifest of readManifests(await readUserFile(path), displayName(path))) {
    if (manifest.object.kind === KIND) locating(manifest, () => addJob(manifest));
    else if (isCalendar(manifest)) locating(manifest, () => addCalendar(manifest));
    else tell(passedOver(manifest));
  }
  if (jobs.size === 0) throw new InputError(`${displayName(path)} holds no ${KIND}.`);
  return linkJobs([...jobs.values()], calendars);
}

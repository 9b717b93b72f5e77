// A jobs file in YAML. A faulty job refuses it, but a Calendar's days are left to the jobs that name it.
import { InputError } from "../../core/errors.js";
import type { CalendarDescription } from "../../core/job-options.js";
import { KIND } from "../../core/names.js";
import { checkPodTypes } from "../../core/resource/pod-types.js";
import { localJobOfManifest, type LocalJob } from "../../local/rules/job.js";
import { linkJobs } from "../../local/rules/link.js";
import { readOwnObjects } from "../manifests/own-objects.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import type { WrittenObject } from "../manifests/written.js";

export async function readJobs(path: string): Promise<LocalJob[]> {
  const jobs = new Map<string, LocalJob>();
  const calendars: CalendarDescription[] = [];
  const addJob = (written: WrittenObject): void => {
    checkPodTypes(written.spec);
    const job = localJobOfManifest(written);
    if (jobs.has(job.id)) {
      throw new InputError(
        "metadata.name: an earlier job has this name, and local mode has no namespaces. Rename one.",
      );
    }
    jobs.set(job.id, job);
  };
  readOwnObjects(await readUserFile(path), displayName(path), {
    job: addJob,
    calendar: ({ metadata, spec }) => calendars.push({ name: metadata.name, spec }),
  });
  if (jobs.size === 0) throw new InputError(`${displayName(path)} holds no ${KIND}.`);
  return linkJobs([...jobs.values()], calendars);
}

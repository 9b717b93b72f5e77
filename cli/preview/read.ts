// The jobs of manifests and jobs files, each with its agenda and its place in a chain.
import { timingOf } from "../../core/calendar/spread.js";
import { inField, InputError } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import { KIND } from "../../core/names.js";
import { Agenda } from "../../core/policy/agenda/agenda.js";
import { parentsOf, placeInChain } from "../../core/policy/chain/shape.js";
import type { FindCalendar } from "../../core/resource/calendar.js";
import { checkNotAfterItself, parseSpec } from "../../core/resource/parse.js";
import type { Spec } from "../../core/resource/spec.js";
import { keyOf } from "../../kube/resources.js";
import { Calendars } from "../manifests/calendars.js";
import { locating } from "../manifests/documents.js";
import { readOwnObjects } from "../manifests/own-objects.js";
import { displayName, readUserFile } from "../manifests/read-file.js";

export interface PreviewedJob {
  name: string;
  namespace: string;
  spec: Spec;
  agenda: Agenda;
  /** For a job with `after`: the job whose occurrences it has. */
  head?: string;
}

interface FoundJob extends Pick<PreviewedJob, "name" | "namespace" | "spec"> {
  /** Runs `read`, and puts the job's place in front of a complaint. */
  blamed: <T>(read: () => T) => T;
}

const JOBS_FILE = /\.[cm]?[jt]sx?$/i;

/** @param namespace For the jobs that name none. */
export async function readJobs(files: string[], namespace: string): Promise<PreviewedJob[]> {
  const jobs = new Map<string, FoundJob>();
  const calendars = new Calendars(namespace);
  for (const file of files) {
    for (const job of await (JOBS_FILE.test(file) ? inJobsFile : inManifest)(file, namespace, calendars)) {
      if (jobs.has(keyOf(job))) refuse(job, "metadata.name: an earlier job has this name. Rename one.");
      jobs.set(keyOf(job), job);
    }
  }
  if (jobs.size === 0) throw new InputError(`There is no ${KIND} in ${files.map(displayName).join(" or ")}.`);

  const placed = [...jobs.values()].map((job) => ({
    job,
    ...placeInChain(job, (name) => jobs.get(keyOf({ ...job, name }))),
  }));
  const broken = placed.find(({ fault }) => fault?.isOwn);
  if (broken) {
    const lacksParent = broken.parents.length < parentsOf(broken.job.spec).length;
    refuse(broken.job, `${broken.fault?.message}${lacksParent ? " Give each file of the chain with -f." : ""}`);
  }
  return placed.map(({ job, head }) => ({
    ...job,
    agenda: agendaOf(job, calendars.seenFrom(job.namespace)),
    head: job.spec.after && head?.name,
  }));
}

function agendaOf(job: FoundJob, findCalendar: FindCalendar): Agenda {
  const { spec } = job;
  for (const [index, { calendar }] of (spec.except ?? []).entries()) {
    if (calendar === undefined || findCalendar(calendar)) continue;
    refuse(
      job,
      `except.${index}.calendar: there is no Calendar "${calendar}" here. Give its file too, with another -f.`,
    );
  }
  return job.blamed(() => {
    const agenda = Agenda.of(timingOf({ metadata: job, spec }), spec, findCalendar);
    agenda.check(Date.now());
    return agenda;
  });
}

function refuse({ blamed }: FoundJob, complaint: string): void {
  blamed(() => {
    throw new InputError(complaint);
  });
}

/** Gives the file's jobs, and adds its Calendars to `calendars`. */
async function inManifest(file: string, usualNamespace: string, calendars: Calendars): Promise<FoundJob[]> {
  const jobs: FoundJob[] = [];
  readOwnObjects(await readUserFile(file), displayName(file), {
    job: ({ metadata: { name, namespace = usualNamespace }, spec }, manifest) => {
      checkNotAfterItself(name, spec);
      jobs.push({ name, namespace, spec: parseSpec(spec), blamed: (read) => locating(manifest, read) });
    },
    calendar: (calendar) => calendars.add(calendar),
  });
  return jobs;
}

async function inJobsFile(file: string, namespace: string, calendars: Calendars): Promise<FoundJob[]> {
  const { readContents } = await import("../shipping/contents.js");
  const { specOf } = await import("../shipping/specs.js");
  const contents = await readContents(file);
  for (const [name, spec] of contents.calendars)
    inField(`Calendar "${name}"`, () => calendars.add({ metadata: { name, annotations: {} }, spec }));
  return contents.jobs.map((job) => ({
    name: resourceNameOf(job.name),
    namespace,
    spec: parseSpec(specOf(job, { bundle: "bundle" })),
    blamed: (read) => inField(`Job "${job.name}"`, read),
  }));
}

// The jobs of manifests and jobs files, each with its agenda and its place in a chain.
import { timingOf } from "../../core/calendar/spread.js";
import { inField, InputError } from "../../core/errors.js";
import { resourceNameOf } from "../../core/job-options.js";
import { checkNotAfterItself } from "../../core/manifest.js";
import { KIND } from "../../core/names.js";
import { Agenda } from "../../core/policy/agenda/agenda.js";
import { placeInChain } from "../../core/policy/chain/shape.js";
import type { FindCalendar } from "../../core/resource/calendar.js";
import { parseSpec } from "../../core/resource/parse.js";
import type { Spec } from "../../core/resource/spec.js";
import { keyOf } from "../../kube/resources.js";
import { isCalendar, readCalendars } from "../manifests/calendars.js";
import { locating, passedOver, readManifests, type Manifest } from "../manifests/documents.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import { writtenObjectOf } from "../manifests/written.js";
import { tell } from "../output.js";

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

interface FileContents {
  jobs: FoundJob[];
  calendarsFor: (namespace: string) => FindCalendar;
}

const JOBS_FILE = /\.[cm]?[jt]sx?$/i;

/** @param namespace For the jobs that name none. */
export async function readJobs(files: string[], namespace: string): Promise<PreviewedJob[]> {
  const contents: FileContents[] = [];
  for (const file of files) contents.push(await (JOBS_FILE.test(file) ? inJobsFile : inManifest)(file, namespace));
  const jobs = new Map<string, FoundJob>();
  for (const job of contents.flatMap(({ jobs }) => jobs)) {
    if (jobs.has(keyOf(job))) refuse(job, "metadata.name: an earlier job has this name. Rename one.");
    jobs.set(keyOf(job), job);
  }
  if (jobs.size === 0) throw new InputError(`There is no ${KIND} in ${files.map(displayName).join(" or ")}.`);

  const placed = [...jobs.values()].map((job) => ({
    job,
    ...placeInChain(job, (name) => jobs.get(keyOf({ ...job, name }))),
  }));
  const broken = placed.find(({ fault }) => fault?.isOwn);
  if (broken) refuse(broken.job, `${broken.fault?.message} Give each file of the chain with -f.`);
  return placed.map(({ job, head }) => {
    const findCalendar: FindCalendar = (name) =>
      contents.map(({ calendarsFor }) => calendarsFor(job.namespace)(name)).find(Boolean);
    return { ...job, agenda: agendaOf(job, findCalendar), head: job.spec.after && head?.name };
  });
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

async function inManifest(file: string, usualNamespace: string): Promise<FileContents> {
  const text = await readUserFile(file);
  const read = (manifest: Manifest): FoundJob => {
    const { metadata, spec } = writtenObjectOf(manifest);
    const { name, namespace = usualNamespace } = metadata;
    checkNotAfterItself(name, spec);
    return { name, namespace, spec: parseSpec(spec), blamed: (read) => locating(manifest, read) };
  };
  const jobs: FoundJob[] = [];
  for (const manifest of readManifests(text, displayName(file))) {
    if (manifest.object.kind === KIND) jobs.push(locating(manifest, () => read(manifest)));
    else if (!isCalendar(manifest)) tell(passedOver(manifest));
  }
  return { jobs, calendarsFor: readCalendars(text, displayName(file)) };
}

async function inJobsFile(file: string, namespace: string): Promise<FileContents> {
  const [{ readContents }, { specOf }] = [
    await import("../shipping/contents.js"),
    await import("../shipping/specs.js"),
  ];
  const { jobs, calendars } = await readContents(file);
  return {
    jobs: jobs.map((job) => ({
      name: resourceNameOf(job.name),
      namespace,
      spec: parseSpec(specOf(job, { bundle: "bundle" })),
      blamed: (read) => inField(`Job "${job.name}"`, read),
    })),
    calendarsFor: () => (name) => calendars.get(name),
  };
}

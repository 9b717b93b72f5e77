// Which pauses a view tells of in its banner.
import { counted } from "../../core/counted.js";
import type { JobSummary, PlacePause } from "../views.js";
import { keyOf, type Live } from "./live.js";
import type { Place } from "./location.js";
import { showTime } from "./times.js";

export interface PauseInView extends PlacePause {
  /** Such as `the namespace shop`. */
  subject: string;
}

export interface PausesInView {
  /** Widest first. */
  pauses: PauseInView[];
  /** How many observed jobs there go on all the same. */
  observed: number;
}

const LEVELS = ["cluster", "namespace", "job"] as const;

export function pausesInView(live: Pick<Live, "jobs" | "pauses">, place: Place): PausesInView {
  const namespace = place.job?.split("/")[0] ?? place.namespace;
  const isInView = (pause: { namespace?: string }): boolean =>
    !namespace || !pause.namespace || pause.namespace === namespace;
  const all = allPauses(live).filter(isInView);
  // A job's page tells of those in its status itself, and another job's are no matter there.
  const own = live.jobs.get(place.job ?? "");
  const isNews = ({ level }: PauseInView): boolean =>
    level !== "job" && own !== undefined && !own.pauses.some((pause) => pause.level === level);
  const pauses = place.job ? all.filter(isNews) : all;

  const paused = new Set(pauses.filter(({ level }) => level !== "job").map((pause) => pause.namespace));
  const goesOn = (job: JobSummary): boolean =>
    Boolean(job.isObserved && job.nextRunTime) && isInView(job) && (paused.has(undefined) || paused.has(job.namespace));
  return { pauses, observed: (own ? [own] : [...live.jobs.values()]).filter(goesOn).length };
}

/** A status has what the operator goes by, so the annotations speak only for a place of which no status does. */
function allPauses({ jobs, pauses }: Pick<Live, "jobs" | "pauses">): PauseInView[] {
  const ofJobs = [...jobs.values()].flatMap((job) =>
    job.pauses.map(({ level, until, by, reason }) =>
      withSubject({ level, until, by, reason, namespace: level === "cluster" ? undefined : job.namespace }, job),
    ),
  );
  const told = new Set(ofJobs.map(({ subject }) => subject));
  const ofPlaces = pauses.map((pause) => withSubject(pause)).filter(({ subject }) => !told.has(subject));
  const distinct = new Map(
    [...ofJobs, ...ofPlaces].map((pause) => [[pause.subject, pause.until, pause.by, pause.reason].join("\n"), pause]),
  );
  return LEVELS.flatMap((level) => [...distinct.values()].filter((pause) => pause.level === level));
}

function withSubject(pause: PlacePause, job?: JobSummary): PauseInView {
  const subjects = {
    cluster: "the whole cluster",
    namespace: `the namespace ${pause.namespace}`,
    job: `the job ${job && keyOf(job)}`,
  };
  return { ...pause, subject: subjects[pause.level] };
}

/** To follow "Scheduling is disabled for". */
export function describeExtent({ subject, until, by }: PauseInView): string {
  return `${subject}${until ? ` until ${showTime(until)}` : ""}${by ? ` by ${by}` : ""}`;
}

/** Such as `the namespace shop and 6 jobs`. */
export function describeSubjects(pauses: PauseInView[]): string {
  const parts = LEVELS.flatMap((level) => {
    const subjects = [...new Set(pauses.filter((pause) => pause.level === level).map(({ subject }) => subject))];
    return subjects.length > 1 ? counted(subjects.length, level) : subjects;
  });
  return new Intl.ListFormat("en-GB").format(parts);
}

import { isValidName } from "../../core/job-options.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { formatTime } from "../../core/time.js";
import { readTime, type WrittenTime } from "../../core/written-time.js";
import { Refusal } from "../../net/refusal.js";
import type { Feed } from "../feed.js";
import type { Route, Routes } from "../http.js";
import { jobInSight } from "../sight.js";
import type { Source } from "../source.js";
import type { Viewer } from "../viewer.js";
import type { JobName } from "../views.js";
import { chainOf } from "./chain.js";
import { daysOf } from "./days.js";
import { detailOf, headOf } from "./detail.js";
import { comingExceptionsOf } from "./exceptions.js";
import { holdersOf } from "./holders.js";
import { chainWithPast, findRun, listRuns } from "./past-runs.js";
import type { Archived } from "./record.js";
import { runLogOf } from "./run-log.js";
import { subjectOf, Turns, type Subject } from "./subject.js";
import type { JobDetail } from "./views.js";

type View<Of> = (of: Of, query: URLSearchParams, viewer: Viewer) => unknown;

/** Each takes `namespace` and `name`. */
export function jobRoutes(source: Source, feed: Feed): Routes {
  const turns = new Turns();
  const ofJob = (view: View<ScheduledJob>): { GET: Route } => ({
    GET: async ({ url: { searchParams: query } }, viewer) =>
      view(await jobInSight(feed, viewer, nameIn(query)), query, viewer),
  });
  const ofSubject = (view: View<Subject>): { GET: Route } => ({
    GET: async ({ url: { searchParams: query } }, viewer) =>
      view(await subjectOf(feed, viewer, nameIn(query), turns), query, viewer),
  });
  const ofArchived = (view: View<Archived>): { GET: Route } =>
    ofSubject(({ archive, ...subject }, query, viewer) => {
      if (!archive) throw new Refusal(404, `No archive has the history of ${subject.name}.`);
      return view({ ...subject, archive }, query, viewer);
    });
  const neighboursOf = ({ metadata }: ScheduledJob): ScheduledJob[] => feed.watch.jobsIn(metadata.namespace);

  return {
    "/api/job": ofJob(async (job, _, viewer): Promise<JobDetail> => {
      const { namespace, name, uid } = job.metadata;
      return {
        ...detailOf(job, neighboursOf(job), source),
        asOf: feed.watch.state().trouble?.since ?? feed.watch.now(),
        hasArchive: Boolean(viewer.archive && job.status?.archive),
        uid: source.hasActions && (await viewer.may("patch", namespace, name)) ? uid : undefined,
      };
    }),
    "/api/job/holders": ofJob(async (job, _, viewer) =>
      holdersOf(source, job, neighboursOf(job), await viewer.may("logs", job.metadata.namespace)),
    ),
    "/api/job/exceptions": ofJob((job) => comingExceptionsOf(source, headOf(job, neighboursOf(job)), feed.watch.now())),
    "/api/job/chain": ofSubject((subject, query) => {
      const chain = subject.job ? chainOf(subject.job, neighboursOf(subject.job)) : [];
      return chainWithPast(subject, chain, timeIn(query, "at"), source.explain);
    }),
    "/api/job/run": ofSubject((subject, query) => {
      const [jobName, at] = [jobNameIn(query), timeIn(query, "at")];
      required(jobName ?? at, "run or at");
      return findRun(subject, { jobName, at });
    }),
    "/api/job/runs": ofArchived((subject, query) => listRuns(subject, dayIn(query))),
    "/api/job/days": ofArchived((subject, query) => {
      const [since, until] = [timeIn(query, "since"), timeIn(query, "until")];
      const range = { from: since ? Date.parse(since) : -Infinity, to: until ? Date.parse(until) : Infinity };
      return daysOf(subject, range, feed.watch.now());
    }),
    "/api/log": ofSubject(async (subject, query, viewer) =>
      (await viewer.may("logs", subject.namespace))
        ? runLogOf(source, subject, required(jobNameIn(query), "run"))
        : { absence: `You may not get pods/log in ${subject.namespace}. Ask an administrator for that right.` },
    ),
  };
}

function nameIn(query: URLSearchParams): JobName {
  return { namespace: query.get("namespace") ?? "", name: query.get("name") ?? "" };
}

function required<T>(value: T | undefined, parameter: string): T {
  if (value === undefined) throw new Refusal(400, `Give the parameter ${parameter}.`);
  return value;
}

function jobNameIn(query: URLSearchParams): string | undefined {
  const jobName = query.get("run") ?? undefined;
  if (jobName === undefined || isValidName(jobName)) return jobName;
  throw new Refusal(400, "A run is named by its Job, such as nightly-backup-29979360.");
}

/** As a status writes it. One without an offset is in UTC. */
function timeIn(query: URLSearchParams, parameter: string): string | undefined {
  const text = query.get(parameter);
  return text === null ? undefined : formatTime(readTime(text).asUtc);
}

function dayIn(query: URLSearchParams): WrittenTime | undefined {
  const text = query.get("day");
  return text === null ? undefined : readTime(text);
}

import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Feed } from "../feed.js";
import type { Route, Routes } from "../http.js";
import { jobInSight } from "../sight.js";
import type { Source } from "../source.js";
import type { Viewer } from "../viewer.js";
import { detailOf } from "./detail.js";
import { runLogOf } from "./run-log.js";

export function jobRoutes(source: Source, feed: Feed): Routes {
  const ofJob = (view: (job: ScheduledJob, viewer: Viewer, query: URLSearchParams) => unknown): { GET: Route } => ({
    async GET({ url: { searchParams: query } }, viewer) {
      const name = { namespace: query.get("namespace") ?? "", name: query.get("name") ?? "" };
      return view(await jobInSight(feed, viewer, name), viewer, query);
    },
  });
  return {
    "/api/job": ofJob((job) => detailOf(job, feed.watch.jobsIn(job.metadata.namespace), source.flags)),
    "/api/log": ofJob(async (job, viewer, query) =>
      (await viewer.may("logs", job.metadata.namespace))
        ? runLogOf(source, job, query.get("run") ?? "")
        : { absence: `You may not get pods/log in ${job.metadata.namespace}. Ask an administrator for that right.` },
    ),
  };
}

// The job that a request is about. The archive may remember one that has been deleted.
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { isValidName } from "../../core/job-options.js";
import { Refusal } from "../../net/refusal.js";
import type { Feed } from "../feed.js";
import { jobInSight } from "../sight.js";
import type { Archive, Viewer } from "../viewer.js";
import type { JobName } from "../views.js";

export interface Subject extends JobName {
  /** Absent if it has been deleted. */
  job?: ScheduledJob;
  archive?: Archive;
}

/** Refuses a job that does not exist, unless there may be an archive. */
export async function subjectOf(feed: Feed, viewer: Viewer, name: JobName, turns: Turns): Promise<Subject> {
  const archive = viewer.archive && turns.at(viewer.archive, viewer.user);
  try {
    const job = await jobInSight(feed, viewer, name);
    return { ...name, job, archive: job.status?.archive && archive };
  } catch (error) {
    const isGone = error instanceof Refusal && error.code === 404 && isValidName(name.name);
    // Only the statuses show that there is an archive, so with no job left it has to be tried.
    const jobs = feed.watch.jobs.all();
    if (isGone && archive && (jobs.length === 0 || jobs.some(({ status }) => status?.archive)))
      return { ...name, archive };
    throw error;
  }
}

/** The archive takes only a few queries of one caller at once, and each of their tabs has several to make. */
export class Turns {
  private readonly lastOf = new Map<string, Promise<unknown>>();

  /** The same archive, which is asked one thing at a time for each user. */
  at(archive: Archive, user = ""): Archive {
    return {
      verdicts: (query) => this.take(user, () => archive.verdicts(query)),
      gaps: (query) => this.take(user, () => archive.gaps(query)),
      log: (query) => this.take(user, () => archive.log(query)),
    };
  }

  private async take<T>(user: string, ask: () => Promise<T>): Promise<T> {
    const answer = (this.lastOf.get(user) ?? Promise.resolve()).then(ask, ask);
    this.lastOf.set(user, answer);
    try {
      return await answer;
    } finally {
      if (this.lastOf.get(user) === answer) this.lastOf.delete(user);
    }
  }
}

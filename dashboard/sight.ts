// What one viewer may see of the feed. Every route reads through this.
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { keyOf } from "../kube/resources.js";
import { Refusal } from "../net/refusal.js";
import type { Feed } from "./feed.js";
import type { Viewer } from "./viewer.js";
import type { JobName, Update } from "./views.js";

export interface Sight extends Pick<Update, "pauses" | "isPartial" | "scope"> {
  jobs: ScheduledJob[];
}

export async function sightOf({ watch, surroundings }: Feed, viewer: Viewer): Promise<Sight> {
  const { pauses } = surroundings;
  const { scope } = watch.state();
  if (await viewer.may("list")) return { jobs: watch.jobs.all(), pauses, scope, isPartial: false };
  const places = [...watch.jobs.all().map(({ metadata }) => metadata), ...pauses, ...(scope ? [scope] : [])];
  const namespaces = [...new Set(places.flatMap(({ namespace }) => namespace ?? []))];
  const answers = await Promise.all(namespaces.map((namespace) => viewer.may("list", namespace)));
  const visible = new Set(namespaces.filter((_, index) => answers[index]));
  return {
    jobs: [...visible].flatMap(watch.jobsIn),
    // The cluster's pause is no business of someone who may see nothing in it.
    pauses: pauses.filter(({ namespace }) => (namespace ? visible.has(namespace) : visible.size > 0)),
    scope: scope && visible.has(scope.namespace) ? scope : undefined,
    isPartial: true,
  };
}

/** A refusal is the same whether or not the job exists. */
export async function jobInSight({ watch }: Feed, viewer: Viewer, { namespace, name }: JobName): Promise<ScheduledJob> {
  if (!namespace || !name) throw new Refusal(400, "Name the job as NAMESPACE/NAME.");
  if (!(await viewer.may("list", namespace))) {
    throw new Refusal(403, `You may not list the ScheduledJobs of ${namespace}. Ask an administrator for that right.`);
  }
  if (watch.namespaces.length > 0 && !watch.namespaces.includes(namespace)) {
    throw new Refusal(403, `The namespace ${namespace} is not among those that this dashboard shows.`);
  }
  const job = watch.jobs.get(keyOf({ namespace, name }));
  if (job) return job;
  const { isLoaded, trouble } = watch.state();
  if (trouble || !isLoaded) throw new Refusal(503, trouble?.message ?? "The jobs are still being listed.");
  throw new Refusal(404, `There is no job ${namespace}/${name}. It may have been deleted.`);
}

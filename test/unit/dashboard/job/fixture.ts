// The routes of a job's page over a feed, a cluster and an archive that the test fills by hand.
import { jobRoutes } from "../../../../dashboard/job/routes.js";
import { feedOf, viewerWith } from "../serving/fixture.js";

/** Resolves to what a route answers about the job `name` of shop. */
export function pageOver(jobs, { viewer = viewerWith("list *", "logs *"), archive = undefined, ...settings } = {}) {
  const { source, feed } = feedOf(jobs, { flags: [], operatorNamespace: async () => "cronward", ...settings });
  const routes = jobRoutes(source, feed);
  return async (path: string, name: string, query = {}) => {
    const url = new URL(`http://dashboard/?${new URLSearchParams({ namespace: "shop", name, ...query })}`);
    return routes[`/api/${path}`].GET({ url }, { ...viewer, archive });
  };
}

export const archiving = (job, owed = []) => ({
  ...job,
  status: { ...job.status, archive: { since: job.metadata.creationTimestamp, owed } },
});

/** It pages and filters as the real one does, and notes each query. */
export function archiveWith(runs: object[], { gaps = [], logs = {} } = {}) {
  const rows = runs
    .map((run, index) => ({ id: `row-${index}`, namespace: "shop", name: "report", timeZone: "UTC", ...run }))
    .sort((a, b) => Number(a.scheduledTime < b.scheduledTime) - Number(a.scheduledTime > b.scheduledTime));
  const queries = [];
  return {
    queries,
    async verdicts(query) {
      queries.push(query);
      const { name, since = "0", until = "9", verdicts, limit = 1000, after = "0" } = query;
      const matching = rows.filter(
        (row) =>
          (!name || row.name === name) &&
          row.scheduledTime >= since &&
          (row.firstScheduledTime ?? row.scheduledTime) <= until &&
          (verdicts?.includes(row.verdict) ?? true),
      );
      const end = Number(after) + limit;
      return { items: matching.slice(Number(after), end), next: end < matching.length ? `${end}` : undefined };
    },
    gaps: async () => ({ items: gaps }),
    log: async ({ run }) => (run in logs ? { content: Buffer.from(logs[run]) } : { missing: "It has expired." }),
  };
}

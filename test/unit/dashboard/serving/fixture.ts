// A feed that the test fills by hand, and a viewer whose rights it can change.
import { Feed } from "../../../../dashboard/feed.js";
import { scheduledJob } from "../../../support/objects.js";

export function jobIn(namespace: string, name: string, spec = {}, status = {}) {
  const job = scheduledJob(spec, name);
  return { ...job, metadata: { ...job.metadata, namespace }, status };
}

export function feedOf(jobs, settings = {}) {
  const source = { context: "test", namespaces: [], hasActions: true, explain: ({ message }) => message, ...settings };
  const feed = new Feed(source);
  // No heartbeat runs, and a test asks for the next update when it has made its change.
  feed.news = async () => {};
  feed.watch.jobs.listed(jobs, "1");
  let version = 1;
  const change = (type, job) =>
    feed.watch.jobs.watched(type, { ...job, metadata: { ...job.metadata, resourceVersion: `${++version}` } });
  return { source, feed, change };
}

/** @param rights Such as "list shop", or "list *" for every namespace. */
export function viewerWith(...rights: string[]) {
  const viewer = {
    rights,
    csrfToken: "csrf",
    author: async () => "oidc:ada",
    may: async (right, namespace) => [`${right} *`, `${right} ${namespace}`].some((one) => viewer.rights.includes(one)),
    isLoggedIn: () => true,
  };
  return viewer;
}

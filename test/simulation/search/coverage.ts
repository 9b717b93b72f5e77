import type { Journal } from "../journal.js";

/** How often the histories got somewhere. A count of zero shows a search that proves nothing. */
const COUNTS = {
  "runs started": (journal) => journal.all("containerStart").length,
  "gated admissions": (journal) =>
    count(
      journal.all("change"),
      ({ actor, action, previous, object }) =>
        actor === "operator" && action === "update jobs" && previous.spec.suspend && !object.spec.suspend,
    ),
  "split controller syncs": splitSyncs,
  conflicts: (journal) => count(journal.all("request"), ({ error }) => error?.includes("has been modified")),
  refusals: (journal) => count(journal.all("hindrance"), ({ words }) => words),
  alterations: (journal) => count(journal.all("hindrance"), ({ words }) => !words),
  crashes: (journal) => count(journal.troubles, ({ kind }) => kind === "outage"),
  mails: (journal) => journal.all("mail").length,
} satisfies Record<string, (journal: Journal) => number>;

export class Coverage {
  readonly counts = Object.fromEntries(Object.keys(COUNTS).map((name) => [name, 0]));

  add(journal: Journal): void {
    for (const [name, countIn] of Object.entries(COUNTS)) this.counts[name] += countIn(journal);
  }
}

function count<T>(items: T[], isMeant: (item: T) => unknown): number {
  return items.filter(isMeant).length;
}

/** The Jobs after whose creation someone else wrote to the CronJob before its controller could. */
function splitSyncs(journal: Journal): number {
  const unlisted = new Set<string>();
  return count(journal.all("change"), ({ actor, action, resource, object: { metadata } }) => {
    const isControllers = actor === "cronjob-controller";
    if (isControllers && action === "create jobs") unlisted.add(metadata.ownerReferences[0].name);
    return resource === "cronjobs" && unlisted.delete(metadata.name) && !isControllers;
  });
}

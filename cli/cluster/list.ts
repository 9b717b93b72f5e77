import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { waitsAmong } from "../../core/waits.js";
import { ignoring } from "../../kube/api-error.js";
import type { ClusterOptions, OutputOptions, SelectorOptions } from "../options.js";
import { printData, printTable, tell } from "../output.js";
import { withProgress } from "../progress.js";
import { isFailing, listTable } from "../views/list.js";
import { Cluster } from "./cluster.js";
import { findWaits, viewOf } from "./job-view.js";
import { describeEmptyList, listingOf } from "./listing.js";
import { statusRefusals } from "./refusals.js";
import { selectedJobs, type Selection } from "./selection.js";
import { remarkOnUnobserved } from "./unobserved.js";

export interface ListOptions extends ClusterOptions, SelectorOptions {
  output?: OutputOptions["output"] | "wide";
  failing?: boolean;
  watch?: boolean;
}

export async function list(options: ListOptions): Promise<void> {
  const { selector } = options;
  const cluster = new Cluster(options);
  const namespace = cluster.namespaceOrAll;
  const selection = { namespace, selector };
  if (options.watch) return (await import("./watch/watch-list.js")).watchList(cluster, selection, options);

  const listing = selectedJobs(cluster, selection);
  const remark = remarkOnUnobserved(cluster, selection, options, selector ? undefined : () => listing);
  // The remark is made even if the listing fails: a selector that matches no job may match a CronJob.
  const [shown, remarked] = await Promise.allSettled([show(cluster, listing, selection, options), remark]);
  if (remarked.status === "fulfilled" && remarked.value) tell(remarked.value);
  for (const result of [shown, remarked]) if (result.status === "rejected") throw result.reason;
}

async function show(
  cluster: Cluster,
  listing: Promise<ScheduledJob[]>,
  selection: Selection,
  { failing, output }: ListOptions,
): Promise<void> {
  const { namespace, selector } = selection;
  const [selected, refusalOf] = await withProgress("Listing the jobs", () =>
    Promise.all([listing, statusRefusals(cluster, namespace).catch(ignoring(403))]),
  );
  const waitsOf = selector ? await findWaits(cluster, selected, namespace) : waitsAmong(selected);
  const jobs = selected.filter(({ status = {} }) => !failing || isFailing(status));
  if (output && output !== "wide") {
    return printData(
      jobs.map((job) => listingOf(job, { waitsOf, refusalOf })),
      output,
    );
  }
  if (jobs.length === 0) return tell(describeEmptyList(selection, selected.length));
  const { headings, rows } = listTable(
    jobs.map((job) => viewOf(job, { waitsOf, refusalOf })),
    { now: Date.now(), isWide: output === "wide", hasNamespaces: !namespace },
  );
  printTable(headings, rows);
}

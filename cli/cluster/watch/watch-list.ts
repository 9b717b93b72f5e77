// `list --watch`: follows the jobs until it is interrupted, or nobody reads on.
import { setTimeout as sleep } from "node:timers/promises";
import { scheduledJobPaths } from "../../../client/paths.js";
import type { ScheduledJob } from "../../../core/resource/scheduled-job.js";
import { hasRunInLine, waitsAmong } from "../../../core/waits.js";
import { hasCode, ignoring } from "../../../kube/api-error.js";
import { keyOf } from "../../../kube/resources.js";
import { Store } from "../../../kube/store.js";
import { Watch } from "../../../kube/watch.js";
import { explain } from "../../explain.js";
import { canRedraw } from "../../output.js";
import type { Cluster } from "../cluster.js";
import type { Surroundings } from "../job-view.js";
import type { ListOptions } from "../list.js";
import { statusRefusals } from "../refusals.js";
import { blameSelector, type Selection } from "../selection.js";
import { remarkOnUnobserved } from "../unobserved.js";
import type { Display, Subject } from "./display.js";
import { Screen } from "./screen.js";
import { Stream } from "./stream.js";

/** A refused status changes nothing that a watch of the jobs could see. */
const REFUSALS_MS = 30_000;

export async function watchList(cluster: Cluster, selection: Selection, options: ListOptions): Promise<void> {
  const store = new Store<ScheduledJob>((job) => ({ ...job, metadata: { ...job.metadata, managedFields: undefined } }));
  const inNamespace = store.index(({ metadata }) => metadata.namespace);
  const surroundings: Surroundings = {
    // A place in a pool's line is left out, or each handover would print every waiter again.
    waitsOf: (job) => waitsAmong(hasRunInLine(job) ? inNamespace(job.metadata.namespace) : [], false)(job),
  };
  const readRefusals = async (): Promise<void> => {
    surroundings.refusalOf = await statusRefusals(cluster, selection.namespace).catch(ignoring(403));
  };
  const jobs = (): ScheduledJob[] => store.all().sort((a, b) => (keyOf(a.metadata) < keyOf(b.metadata) ? -1 : 1));
  const subject: Subject = { jobs, surroundings, selection, options };
  const readRemark = async (): Promise<void> => {
    subject.remark = await remarkOnUnobserved(cluster, selection, options);
  };
  const isTable = !options.output || options.output === "wide";
  const display: Display = isTable && canRedraw() ? new Screen(subject) : new Stream(subject);

  const end = new AbortController();
  process.stdout.once("error", () => end.abort());
  let isEstablished = false;
  let refusal: unknown;
  const onTrouble = (error: unknown): void => {
    // The watch lists afresh when its version is too old, and nothing is lost.
    if (hasCode(error, 410)) return;
    if (isEstablished) return display.setTrouble(`Lost the cluster, and trying again: ${explain(error)}`);
    // What fails at the start, such as a selector or a permission, will not mend itself.
    refusal = blameSelector(error, selection);
    end.abort();
  };
  const watch = new Watch(cluster.client, store, {
    path: scheduledJobPaths(selection.namespace),
    selectors: { labelSelector: selection.selector },
    onTrouble,
    onWatching: () => {
      if (isEstablished) return display.setTrouble(undefined);
      isEstablished = true;
      display.start(end.signal);
      store.onChange((current, previous) => display.update(current, previous));
    },
  });

  await Promise.all([readRefusals(), readRemark()]);
  const followRefusals = async (): Promise<void> => {
    while (await sleep(REFUSALS_MS, true, { signal: end.signal }).catch(() => false)) {
      await readRefusals().then(() => jobs().forEach((job) => display.update(job, job)), onTrouble);
      if (subject.remark && display instanceof Screen) await readRemark().catch(onTrouble);
    }
  };
  await Promise.all([watch.run(end.signal), followRefusals()]);
  if (refusal instanceof Error) throw refusal;
}

import { randomUUID } from "node:crypto";
import { readAgenda } from "../../client/agenda.js";
import { scheduledJobPaths } from "../../client/paths.js";
import { authorKeyOf } from "../../core/authors.js";
import { counted } from "../../core/counted.js";
import { InputError } from "../../core/errors.js";
import { zoneOfJob } from "../../core/job-timing.js";
import { ANNOTATIONS } from "../../core/names.js";
import { backfillTimes, runRequestId } from "../../core/requests.js";
import { formatTime } from "../../core/time.js";
import { whyNotReady } from "../../core/waits.js";
import { instantOf, rangeEndOf, type WrittenTime } from "../../core/written-time.js";
import type { ClusterOptions, InstallationOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { findOperatorNamespace } from "./installation.js";
import { headOf } from "./relatives.js";
import { request } from "./requests.js";

export interface BackfillOptions extends InstallationOptions {
  from: WrittenTime;
  to: WrittenTime;
  dryRun?: boolean;
  only?: boolean;
}

export async function backfill(name: string, { from, to, dryRun, only, ...options }: BackfillOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.managedJob(name);
  const head = await headOf(cluster, scheduledJob);
  if (head.spec.after) {
    const cause = whyNotReady(head)?.message ?? "The operator has not seen its chain yet.";
    throw new InputError(`${name} has no head whose occurrences it could run. ${cause}`);
  }
  const { agenda, unread } = await readAgenda(cluster.client, head, () => findOperatorNamespace(cluster, options));
  const { zone } = agenda.calendar;
  const now = Date.now();
  const range = { from: instantOf(from, zone), to: rangeEndOf(to, zone, now) };
  const times = backfillTimes(agenda, range, now).map(formatTime);
  const caveat = unread.length > 0 && `You cannot read the Calendar ${unread.join(", ")}`;
  if (caveat && dryRun) {
    throw new InputError(
      `${caveat}, so the runs are not known. Ask for the right to get it, or pass --operator-namespace.`,
    );
  }
  const shown = times.map(zone.show);
  tell(`${counted(times.length, "run")} of ${name}, from ${shown[0]} to ${shown.at(-1)}.`);
  if (caveat)
    tell(`${caveat}, so that count ignores its days. The operator obeys them, and its event has the true count.`);
  if (dryRun) return print(times.join("\n"));

  const id = runRequestId(scheduledJob, randomUUID(), only);
  // A run may have moved to either end of the range.
  const ends = caveat ? [range.from, range.to].map(formatTime) : times;
  await request(cluster, scheduledJob, {
    key: ANNOTATIONS.backfill,
    value: JSON.stringify({ id, from: ends[0], to: ends.at(-1) }),
    check: ({ status }) => {
      if (status?.ledger?.backfill)
        throw new InputError("A backfill is under way. Wait for it, or stop it with --cancel.");
    },
    commentary: new Commentary(cluster),
  });
  print(`The operator runs them in order. Follow them with: cronward history ${name} -n ${cluster.namespace}`);
}

export async function cancelBackfill(name: string, options: ClusterOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.managedJob(name);
  const { metadata, status } = scheduledJob;
  const patch = {
    metadata: { annotations: { [ANNOTATIONS.backfill]: null, [authorKeyOf(ANNOTATIONS.backfill)]: null } },
  };
  await cluster.client.patch(scheduledJobPaths(metadata.namespace, metadata.name), patch);
  const after = status?.ledger?.backfill?.after;
  print(
    after
      ? `Cancelled. Occurrences after ${zoneOfJob(scheduledJob).show(after)} are not run.`
      : "No occurrence was left to cancel.",
  );
}

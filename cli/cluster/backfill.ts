import { randomUUID } from "node:crypto";
import { authorKeyOf } from "../../core/authors.js";
import { Calendar } from "../../core/calendar/calendar.js";
import { timingOf } from "../../core/calendar/spread.js";
import { zoneOf } from "../../core/calendar/zone.js";
import { counted } from "../../core/counted.js";
import { InputError } from "../../core/errors.js";
import { ANNOTATIONS } from "../../core/names.js";
import { backfillTimes, requestId } from "../../core/requests.js";
import { formatTime } from "../../core/time.js";
import { instantOf, rangeEndOf, type WrittenTime } from "../../core/written-time.js";
import type { ClusterOptions } from "../options.js";
import { print, tell } from "../output.js";
import { Cluster, scheduledJobPaths } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { request } from "./requests.js";

export interface BackfillOptions extends ClusterOptions {
  from: WrittenTime;
  to: WrittenTime;
  dryRun?: boolean;
}

export async function backfill(name: string, { from, to, dryRun, ...options }: BackfillOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.scheduledJob(name);
  const [calendar, now] = [Calendar.of(timingOf(scheduledJob)), Date.now()];
  const range = { from: instantOf(from, calendar.zone), to: rangeEndOf(to, calendar.zone, now) };
  const times = backfillTimes(calendar, range, now).map(formatTime);
  const shown = times.map(calendar.zone.show);
  tell(`${counted(times.length, "run")} of ${name}, from ${shown[0]} to ${shown.at(-1)}.`);
  if (dryRun) return print(times.join("\n"));

  const id = requestId(scheduledJob.metadata, randomUUID());
  await request(cluster, scheduledJob, {
    key: ANNOTATIONS.backfill,
    value: JSON.stringify({ id, from: times[0], to: times.at(-1) }),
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
  const { metadata, spec, status } = await cluster.scheduledJob(name);
  const patch = {
    metadata: { annotations: { [ANNOTATIONS.backfill]: null, [authorKeyOf(ANNOTATIONS.backfill)]: null } },
  };
  await cluster.client.patch(scheduledJobPaths(metadata.namespace, metadata.name), patch);
  const after = status?.ledger?.backfill?.after;
  print(
    after
      ? `Cancelled. Occurrences after ${zoneOf(spec).show(after)} are not run.`
      : "No occurrence was left to cancel.",
  );
}

// A job's schedule, zone and exceptions as people are shown them. A job that runs after others has none of its own.
import { zoneOf, type Zone } from "./calendar/zone.js";
import type { Spec } from "./resource/spec.js";
import type { Status } from "./resource/status.js";

export interface Zoned {
  spec: Partial<Pick<Spec, "timeZone">>;
  status?: Pick<Status, "chain" | "observed">;
}

/** The zone in which a job's times are read and shown: for a step of a chain, its head's, and for an observed job, its CronJob's. */
export function timeZoneOf({ spec, status }: Zoned): string {
  return status?.chain?.timeZone ?? status?.observed?.timeZone ?? spec.timeZone ?? "UTC";
}

export function zoneOfJob(job: Zoned): Zone {
  return zoneOf({ timeZone: timeZoneOf(job) });
}

/** Unlike `zoneOfJob`, it does not go by a chain that the job may have left since its status was written. */
export function zoneOfHead({ spec, status }: Zoned): Zone {
  return zoneOfJob({ spec, status: { observed: status?.observed } });
}

/** Such as `after extract, rates` for a step. An observed job has its CronJob's, or none while that is missing. */
export function scheduleOf(
  { schedule, after }: Pick<Spec, "schedule" | "after">,
  status?: Pick<Status, "observed">,
): string {
  return after ? `after ${after.join(", ")}` : (schedule ?? status?.observed?.schedule ?? "");
}

/** These follow the schedule of a step. */
export const RUN_IF = {
  Succeeded: "",
  Failed: ", only on a failure",
  Finished: ", whatever the verdict",
};

export const WHEN_EXCEPTED = {
  Skip: "The run is skipped.",
  NextDay: "The run moves to the next allowed day.",
  PreviousDay: "The run moves to the previous allowed day.",
};

export function describeException({ calendar, during, date, to, name }: NonNullable<Spec["except"]>[number]): string {
  const days = to ? `${date} to ${to}` : date;
  const what = calendar ? `The Calendar ${calendar}` : during ? `During ${during}` : days;
  return `${what}${name ? ` (${name})` : ""}`;
}

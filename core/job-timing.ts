// A job's schedule and zone as people are shown them. A job that runs after others has neither of its own.
import { zoneOf, type Zone } from "./calendar/zone.js";
import type { Spec } from "./resource/spec.js";
import type { Status } from "./resource/status.js";

export interface Zoned {
  spec: Partial<Pick<Spec, "timeZone">>;
  status?: Pick<Status, "chain">;
}

/** The zone in which a job's times are read and shown: for a step of a chain, its head's. */
export function timeZoneOf({ spec, status }: Zoned): string {
  return status?.chain?.timeZone ?? spec.timeZone ?? "UTC";
}

export function zoneOfJob(job: Zoned): Zone {
  return zoneOf({ timeZone: timeZoneOf(job) });
}

/** Such as `after extract, rates` for a step. */
export function scheduleOf({ schedule = "", after }: Pick<Spec, "schedule" | "after">): string {
  return after ? `after ${after.join(", ")}` : schedule;
}

// A CronJob's schedule, read once for all the rules.
import { Calendar } from "../calendar/calendar.js";
import { readCronJobSchedule, type CronJobSchedule } from "../calendar/ticks.js";
import { inField } from "../errors.js";
import type { AuditedCronJob } from "./objects.js";

export interface CronJobTiming extends CronJobSchedule {
  ticks: Calendar;
}

/** Throws an InputError. A CronJob with no zone has the controller manager's, which is taken to be UTC. */
export function timingOfCronJob({ metadata, spec, status }: AuditedCronJob): CronJobTiming {
  const { schedule, timeZone = "UTC" } = spec;
  const anchor = status?.lastScheduleTime ?? metadata.creationTimestamp;
  return {
    ...inField("schedule", () => readCronJobSchedule(schedule)),
    ticks: Calendar.of({ schedule, timeZone, observed: { anchor } }),
  };
}

/** For a fix. Whoever copies it keeps the zone that the schedule names. */
export function scheduleLine(fields: string[], { inlineZone }: CronJobTiming): string {
  return `schedule: "${fields.join(" ")}"${inlineZone ? ` with timeZone: ${inlineZone}` : ""}`;
}

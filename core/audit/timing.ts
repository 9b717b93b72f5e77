// A CronJob's schedule, read once for all the rules.
import { Calendar } from "../calendar/calendar.js";
import { readCronJobSchedule, timingOfCronJob, type CronJobSchedule } from "../calendar/ticks.js";
import { inField } from "../errors.js";
import type { AuditedCronJob } from "./objects.js";

export interface CronJobTiming extends CronJobSchedule {
  ticks: Calendar;
}

/** Throws an InputError. */
export function readTiming({ metadata, spec, status }: AuditedCronJob): CronJobTiming {
  const anchor = status?.lastScheduleTime ?? metadata.creationTimestamp;
  return {
    ...inField("schedule", () => readCronJobSchedule(spec.schedule)),
    ticks: Calendar.of(timingOfCronJob(spec, anchor)),
  };
}

/** For a fix. Whoever copies it keeps the zone that the schedule names. */
export function scheduleLine(fields: string[], { inlineZone }: CronJobTiming): string {
  return `schedule: "${fields.join(" ")}"${inlineZone ? ` with timeZone: ${inlineZone}` : ""}`;
}

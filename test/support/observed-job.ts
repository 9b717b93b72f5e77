// A ScheduledJob that observes its CronJob, with the status that the operator gives it.
import { specSchema } from "../../core/resource/spec.js";
import { formatTime, HOUR } from "../../core/time.js";
import { NOON, stored } from "./objects.js";

export function observedJob(name = "work", cronJob = {}, status = {}) {
  const observed = { schedule: "0 * * * *", timeZone: "UTC", concurrencyPolicy: "Forbid", ...cronJob };
  return {
    metadata: stored(name),
    spec: specSchema.parse({ observe: true }),
    status: { state: "Active", nextRunTime: formatTime(NOON + HOUR), observed, ...status },
  };
}

// What `import … from "cronward"` gives.
export { defineCalendar, type Calendar, type Days } from "./calendar.js";
export type { Exception, JobConfiguration } from "./configuration.js";
export { defineJob, type Job, type JobContext, type LogEntry, type Logger } from "./job.js";
export { register, type Registration } from "./register.js";
export { runJob, type JobResult, type RunJobOptions } from "./run-job.js";

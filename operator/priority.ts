/** The order in which jobs are worked on. */
export const PRIORITY = {
  /** The job is to be paused, and its CronJob can still fire. */
  suspension: 0,
  /** Someone has changed the job, and is probably waiting. */
  edit: 1,
  /** A new job, news of a run, or a time that has come. */
  event: 2,
  /** What comes for all jobs at once: a start, or the rest of a toggle. */
  sweep: 3,
} as const;

export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

/** Queues the job with this key. */
export type Wake = (key: string, priority?: Priority) => void;

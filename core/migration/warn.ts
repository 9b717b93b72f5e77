/** A note holds for most jobs and seldom needs an edit. A warning is a change in what this job does. */
export type Level = "Note" | "Warning";

/** Equal messages are printed once, so one should quote no more of its job than it needs to. */
export type Warn = (field: string, message: string, level?: Level) => void;

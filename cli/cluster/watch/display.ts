import type { ScheduledJob } from "../../../core/resource/scheduled-job.js";
import { isFailing, type ListLayout } from "../../views/list.js";
import type { Surroundings } from "../job-view.js";
import type { ListOptions } from "../list.js";
import type { Selection } from "../selection.js";

/** What is watched. */
export interface Subject {
  /** Those of the selection as they are now, in order. */
  jobs: () => ScheduledJob[];
  surroundings: Surroundings;
  selection: Selection;
  /** Of the CronJobs that nobody watches, if there are any. */
  remark?: string;
  options: Pick<ListOptions, "failing" | "output">;
}

/** A way to show it. */
export interface Display {
  start(until: AbortSignal): void;
  /** `current` is absent for a job that has left the selection, and `previous` for one that is new in it. */
  update(current: ScheduledJob | undefined, previous: ScheduledJob | undefined): void;
  /** Why what is shown may be out of date, or `undefined` once it is current again. */
  setTrouble(message: string | undefined): void;
}

export function isWanted({ options }: Subject, { status = {} }: ScheduledJob): boolean {
  return !options.failing || isFailing(status);
}

export function layoutOf({ options, selection }: Subject): ListLayout {
  return { now: Date.now(), isWide: options.output === "wide", hasNamespaces: !selection.namespace };
}

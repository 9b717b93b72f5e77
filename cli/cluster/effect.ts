import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { noticeOfWait, withProgress } from "../progress.js";
import { poll } from "./poll.js";

export interface Effect {
  /** What has become of a job that has it, such as "disabled". */
  participle: string;
  jobs: () => Promise<ScheduledJob[]>;
  isShownBy: (job: ScheduledJob) => boolean;
  /** A last check, once every status shows it. */
  isComplete?: (jobs: ScheduledJob[]) => Promise<boolean>;
}

/** Resolves to the jobs once the operator has acted on an annotation for each. */
export async function awaitEffect(seconds: number, effect: Effect): Promise<ScheduledJob[]> {
  const notice = noticeOfWait();
  const settled = await withProgress("Waiting for the operator", (say) =>
    poll(seconds, async () => {
      const jobs = await effect.jobs();
      const done = jobs.filter(effect.isShownBy).length;
      if (done === jobs.length && ((await effect.isComplete?.(jobs)) ?? true)) return jobs;
      const progress = `Waiting for the operator: ${done} of ${jobs.length} jobs ${effect.participle}`;
      say(progress);
      notice(`${progress}.`);
      return undefined;
    }),
  );
  if (settled) return settled;
  throw new Error(`The annotation is set, but after ${seconds} s it has not taken effect. See: cronward doctor`);
}

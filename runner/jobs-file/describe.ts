import { once } from "node:events";
import { inField, InputError, messageOf } from "../../core/errors.js";
import type { CalendarDescription, JobDescription } from "../../core/job-options.js";
import { HELPER_FLAG } from "../arguments.js";
import { guardGroup } from "../guard.js";
import { ProcessGroup } from "../process-group.js";
import { calendarsAmong } from "./calendars.js";
import { endWithParent, startHelper, tellParent } from "./helper-process.js";
import { loadJobs } from "./load.js";
import { runJobPath } from "./run-job-path.js";

export const LOAD_LIMIT_SECONDS = 60;

export interface JobsFileExports {
  jobs: JobDescription[];
  calendars: CalendarDescription[];
}

type Answer = JobsFileExports | { problem: string };

/** A file's jobs and Calendars, as data. Another process evaluates it, so its handles and its output stay out of this one. */
export async function describeExports(path: string): Promise<JobsFileExports> {
  const helper = startHelper(runJobPath(), path, [HELPER_FLAG.describe, path], "ignore");
  await once(helper, "spawn");
  const dismissGuard = guardGroup(helper.pid!);

  let deadline: NodeJS.Timeout | undefined;
  const answer = await new Promise<Answer>((resolve) => {
    const fail = (what: string): void => resolve({ problem: `${path} ${what}` });
    deadline = setTimeout(fail, LOAD_LIMIT_SECONDS * 1000, `did not load within ${LOAD_LIMIT_SECONDS} s`);
    helper.on("close", (code, signal) => fail(`ended the process (${signal ?? `exit code ${code}`}) while loading`));
    // The user's code can send messages too.
    helper.on("message", (message: { answer?: Answer } | null) => message?.answer && resolve(message.answer));
  });
  clearTimeout(deadline);
  new ProcessGroup(helper.pid!).signal("SIGKILL");
  await dismissGuard();

  if ("problem" in answer) throw new InputError(answer.problem);
  return answer;
}

/** The other end of `describeExports`. */
export async function describeForParent(path: string): Promise<number> {
  endWithParent();
  const answer: Answer = await loadJobs(path)
    .then(({ jobs, exports }) => ({
      jobs: jobs.map(({ name, options }) => ({ name, options })),
      calendars: inField(path, () => calendarsAmong(exports)),
    }))
    .catch((error) => ({ problem: messageOf(error) }));
  await tellParent({ answer });
  return 0;
}

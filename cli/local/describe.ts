import { inWords } from "../../core/calendar/describe.js";
import { recipientsOf } from "../../core/policy/recipients.js";
import type { LocalOptions } from "../../local/options.js";
import { recordOf } from "../../local/rules/state.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import type { OutputOptions } from "../options.js";
import { printData } from "../output.js";
import { printDescription } from "../views/description.js";
import type { JobDescription } from "../views/job-view.js";
import { Viewer } from "./job-view.js";
import { findJob } from "./jobs.js";

export async function describe(name: string, options: LocalOptions & OutputOptions): Promise<void> {
  const { job } = await findJob(name, options);
  const viewer = new Viewer(new StateDirectory(options.stateDir));
  const description: JobDescription = {
    ...viewer.viewOf(job),
    scheduleInWords: inWords(job.calendar),
    recipients: recipientsOf(job.options),
    alerts: job.options.alerts,
    unsent: recordOf(viewer.state, job.id)?.outbox?.notifications.length ?? 0,
  };
  if (options.output) printData(description, options.output);
  else printDescription(description, { now: viewer.now, idHeading: "RUN" });
}

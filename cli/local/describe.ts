import { inWords } from "../../core/calendar/describe.js";
import { chainViewOf } from "../../core/chain-view.js";
import { recipientsOf } from "../../core/policy/recipients.js";
import type { WrittenTime } from "../../core/written-time.js";
import type { LocalOptions } from "../../local/options.js";
import { recordOf } from "../../local/rules/state.js";
import { StateDirectory } from "../../local/store/state-directory.js";
import type { OutputOptions } from "../options.js";
import { printData } from "../output.js";
import { printDescription } from "../views/description.js";
import type { JobDescription } from "../views/job-view.js";
import { Viewer } from "./job-view.js";
import { findJob } from "./jobs.js";

export interface DescribeOptions extends LocalOptions, OutputOptions {
  at?: WrittenTime;
}

export async function describe(name: string, options: DescribeOptions): Promise<void> {
  const { job, jobs } = await findJob(name, options);
  const viewer = new Viewer(new StateDirectory(options.stateDir), jobs);
  const { after, alerts, except, whenExcepted, notBefore, notAfter, whenLocked } = job.options;
  const steps = jobs.map(({ id, options: { after, runIf } }) => ({ ...viewer.historyOf(id), after, runIf }));
  const description: JobDescription = {
    ...viewer.viewOf(job),
    scheduleInWords: after ? undefined : inWords(job.calendar),
    except,
    whenExcepted,
    notBefore,
    notAfter,
    whenLocked,
    recipients: recipientsOf(job.options),
    alerts,
    unsent: recordOf(viewer.state, job.id)?.outbox?.notifications.length ?? 0,
    pool: viewer.poolOf(job),
    chain: chainViewOf(job.id, steps, job.calendar.zone, options.at),
  };
  if (options.output) printData(description, options.output);
  else printDescription(description, { now: viewer.now, idHeading: "RUN" });
}

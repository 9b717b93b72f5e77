import { inWords } from "../../core/calendar/describe.js";
import { calendarOf } from "../../core/calendar/spread.js";
import { namesNobody, recipientsOf } from "../../core/policy/recipients.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import type { ClusterOptions, OutputOptions } from "../options.js";
import { printData } from "../output.js";
import { printDescription } from "../views/description.js";
import type { JobDescription } from "../views/job-view.js";
import { Cluster } from "./cluster.js";
import { findWaits, viewOf, type Surroundings } from "./job-view.js";
import { statusRefusals } from "./refusals.js";

export async function describe(name: string, options: ClusterOptions & OutputOptions): Promise<void> {
  const cluster = new Cluster(options);
  const job = await cluster.scheduledJob(name);
  const [waitsOf, refusalOf] = await Promise.all([
    findWaits(cluster, [job], cluster.namespace),
    statusRefusals(cluster, cluster.namespace).catch(ignoring(403)),
  ]);
  const description = descriptionOf(job, { waitsOf, refusalOf });
  if (options.output) printData(description, options.output);
  else printDescription(description, { now: Date.now(), idHeading: "JOB" });
}

export function descriptionOf(job: ScheduledJob, surroundings: Surroundings): JobDescription {
  const { spec, status: { defaultRecipients, outbox = [] } = {} } = job;
  const calendar = calendarOf(job);
  return {
    ...viewOf(job, surroundings),
    scheduleInWords: calendar && inWords(calendar),
    recipients: {
      ...recipientsOf(spec, defaultRecipients),
      source: namesNobody(spec) ? defaultRecipients?.source : undefined,
    },
    alerts: spec.alerts,
    unsent: outbox.length,
  };
}

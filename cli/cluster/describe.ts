import { inWords } from "../../core/calendar/describe.js";
import { calendarOf } from "../../core/calendar/spread.js";
import { chainViewOf } from "../../core/chain-view.js";
import { InputError } from "../../core/errors.js";
import { zoneOfJob } from "../../core/job-timing.js";
import { isObserved } from "../../core/observing.js";
import { namesNobody, recipientsOf } from "../../core/policy/recipients.js";
import { poolJobOf, poolViewOf } from "../../core/pool-view.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { waitsAmong } from "../../core/waits.js";
import type { WrittenTime } from "../../core/written-time.js";
import { ignoring } from "../../kube/api-error.js";
import type { ClusterOptions, OutputOptions } from "../options.js";
import { printData } from "../output.js";
import { printDescription } from "../views/description.js";
import type { JobDescription } from "../views/job-view.js";
import { Cluster } from "./cluster.js";
import { viewOf, type Surroundings } from "./job-view.js";
import { statusRefusals } from "./refusals.js";
import { neighboursOf } from "./relatives.js";

export interface DescribeOptions extends ClusterOptions, OutputOptions {
  at?: WrittenTime;
}

export async function describe(name: string, { at, output, ...options }: DescribeOptions): Promise<void> {
  const cluster = new Cluster(options);
  const job = await cluster.scheduledJob(name);
  const [all, refusalOf] = await Promise.all([
    neighboursOf(cluster, job),
    statusRefusals(cluster, cluster.namespace).catch(ignoring(403)),
  ]);
  if (at && !all) throw new InputError(`--at needs the right to list the jobs of ${cluster.namespace}.`);
  const surroundings = { waitsOf: waitsAmong(all ?? [job], all !== undefined), refusalOf };
  const description = { ...descriptionOf(job, surroundings), ...(all && tiesOf(job, all, surroundings, at)) };
  if (output) printData(description, output);
  else printDescription(description, { now: Date.now(), idHeading: "JOB" });
}

export function descriptionOf(job: ScheduledJob, surroundings: Surroundings): JobDescription {
  const { spec, status: { defaultRecipients, outbox = [] } = {} } = job;
  const { alerts, except, whenExcepted, notBefore, notAfter, whenLocked } = spec;
  return {
    ...viewOf(job, surroundings),
    scheduleInWords: scheduleInWords(job),
    except,
    whenExcepted,
    notBefore,
    notAfter,
    whenLocked,
    recipients: {
      ...recipientsOf(spec, defaultRecipients),
      source: namesNobody(spec) ? defaultRecipients?.source : undefined,
    },
    alerts,
    unsent: outbox.length,
  };
}

function scheduleInWords(job: ScheduledJob): string | undefined {
  const calendar = job.spec.after ? undefined : calendarOf(job);
  if (!calendar || !isObserved(job) || calendar.expressions.length > 0) return calendar && inWords(calendar);
  // `@every` needs no words.
  return job.status?.observed && calendar.next(0) === Infinity ? "Never" : undefined;
}

/** @param all The jobs of its namespace. */
export function tiesOf(
  job: ScheduledJob,
  all: ScheduledJob[],
  surroundings: Surroundings,
  at?: WrittenTime,
): Pick<JobDescription, "pool" | "chain"> {
  const views = all.map((other) => viewOf(other, surroundings));
  return {
    pool: job.spec.pool && poolViewOf(job.spec.pool.name, all.map(poolJobOf)),
    chain: chainViewOf(job.metadata.name, views, zoneOfJob(job), at),
  };
}

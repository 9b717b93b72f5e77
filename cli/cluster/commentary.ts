import { describeWait } from "../../core/open-run-view.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { ignoring } from "../../kube/api-error.js";
import { plainLine } from "../../core/plain-text.js";
import { isInLine, waitsAmong } from "../../core/waits.js";
import { tell } from "../output.js";
import { describeRefusedStatus } from "../views/hindrances.js";
import type { Cluster } from "./cluster.js";
import { statusRefusals } from "./refusals.js";

/** Says why a run waits, each time that changes. Unlike progress, it also shows where there is no terminal. */
export class Commentary {
  private said?: string;

  /**
   * @param jobName The run's Job. Without one, only a refused status is told.
   * @param label Begins each line, where several jobs are told of.
   */
  constructor(
    private readonly cluster: Cluster,
    private readonly jobName?: string,
    private readonly label?: string,
  ) {}

  async update(scheduledJob: ScheduledJob): Promise<void> {
    const reason = await this.reasonIn(scheduledJob);
    if (reason && reason !== this.said) tell(plainLine(this.label ? `${this.label}: ${reason}` : reason));
    this.said = reason;
  }

  /** Someone who may not list events or jobs still gets what this job's status says. */
  private async reasonIn(scheduledJob: ScheduledJob): Promise<string | undefined> {
    const { cluster, jobName } = this;
    const { namespace } = scheduledJob.metadata;
    const refusal = (await statusRefusals(cluster, namespace).catch(ignoring(403)))?.(scheduledJob);
    if (refusal) return describeRefusedStatus(refusal);

    const needsAll = scheduledJob.status?.active?.some((run) => run.jobName === jobName && isInLine(run));
    const neighbours = needsAll ? await cluster.scheduledJobs(namespace).catch(ignoring(403)) : undefined;
    const waitsOf = waitsAmong(neighbours ?? [scheduledJob], neighbours !== undefined);
    const wait = waitsOf(scheduledJob).find((run) => run.jobName === jobName);
    return wait && describeWait(wait);
  }
}

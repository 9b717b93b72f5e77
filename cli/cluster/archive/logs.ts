// The log of a run whose pod is gone.
import type { LogQuery } from "../../../core/archive/reading.js";
import { InputError } from "../../../core/errors.js";
import { isValidName } from "../../../core/job-options.js";
import { timeZoneOf } from "../../../core/job-timing.js";
import type { ScheduledJob } from "../../../core/resource/scheduled-job.js";
import { asSentence } from "../../../core/text.js";
import { logOutputFor } from "../../log-output.js";
import type { ArchiveOptions } from "../../options.js";
import { tell, writePatiently } from "../../output.js";
import type { Cluster } from "../cluster.js";
import { ArchiveServer } from "./server.js";
import { withTrouble } from "./trouble.js";

export class ArchivedLogs {
  private server?: Promise<ArchiveServer>;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: ArchiveOptions,
  ) {}

  /**
   * @param job Absent if it is gone too.
   * @param lack Finds out why the cluster has no log. That is thrown, with the archive's reason, if that has none either.
   */
  async print(query: LogQuery, job: ScheduledJob | undefined, lack: () => Promise<InputError>): Promise<void> {
    const { name, run } = query;
    if ((job && !job.status?.archive) || ![name, run ?? name].every(isValidName)) throw await lack();
    const server = await (this.server ??= ArchiveServer.of(this.cluster, this.options));
    const log = await server.log(query).catch(async (error: unknown) => {
      throw withTrouble(await lack(), error, job && [job]);
    });
    if ("missing" in log) throw new InputError(`${asSentence((await lack()).message)} ${log.missing}`);
    tell(run ? `This is the archive's log of ${run}.` : `This is the newest log of ${name} that the archive has.`);
    const output = logOutputFor({ timeZone: job && timeZoneOf(job) });
    await writePatiently(output.add(log.content));
    await writePatiently(output.end());
  }
}

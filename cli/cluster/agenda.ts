import { readAgenda, type ReadAgenda } from "../../client/agenda.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { InstallationOptions } from "../options.js";
import type { Cluster } from "./cluster.js";
import { findOperatorNamespace } from "./installation.js";

export function agendaOf(cluster: Cluster, job: ScheduledJob, options: InstallationOptions): Promise<ReadAgenda> {
  return readAgenda(cluster.client, job, () => findOperatorNamespace(cluster, options));
}

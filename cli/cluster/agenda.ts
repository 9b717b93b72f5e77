import { readAgenda, type ReadAgenda } from "../../client/agenda.js";
import { InputError } from "../../core/errors.js";
import { INSTALLATION } from "../../core/names.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { hasCode } from "../../kube/api-error.js";
import type { InstallationOptions } from "../options.js";
import type { Cluster } from "./cluster.js";
import { findSettings } from "./installation.js";

export function agendaOf(cluster: Cluster, job: ScheduledJob, options: InstallationOptions): Promise<ReadAgenda> {
  return readAgenda(cluster.client, job, () => releaseNamespace(cluster, options));
}

/** A tenant may be let to read the shared Calendars, and not the settings beside them. */
async function releaseNamespace(cluster: Cluster, options: InstallationOptions): Promise<string> {
  try {
    return options.operatorNamespace ?? (await findSettings(cluster, options)).metadata.namespace ?? INSTALLATION;
  } catch (error) {
    if (hasCode(error, 403) || error instanceof InputError) return INSTALLATION;
    throw error;
  }
}

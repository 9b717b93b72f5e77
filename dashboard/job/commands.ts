// The commands that a job's page offers.
import { quote } from "shell-quote";
import { isObserved } from "../../core/observing.js";
import { mayHaveHadOwnPayload } from "../../core/policy/rerun.js";
import { isRunning } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { pausesIn } from "../../core/toggle.js";
import type { Source } from "../source.js";
import type { JobName } from "../views.js";
import type { JobDetail } from "./views.js";

/** What a command needs to reach this cluster, beside the namespace. */
export type Reach = Pick<Source, "flags" | "kubeconfigs">;

type Offer = JobDetail["commands"][number] | false | undefined;

/** Completes a command, which is quoted already, with where it is to act. */
type Spell = (command: string) => string;

function spellerFor(namespace: string, { flags, kubeconfigs }: Reach): Spell {
  const environment = kubeconfigs ? `KUBECONFIG=${quote([kubeconfigs])} ` : "";
  return (command) => `${environment}${command} ${quote(["-n", namespace, ...flags])}`;
}

export function logsCommandFor({ namespace, name }: JobName, jobName: string, reach: Reach): string {
  return `${spellerFor(namespace, reach)(`cronward logs ${quote([name])}`)} --run ${quote([jobName])}`;
}

export function commandsFor(job: ScheduledJob, reach: Reach): JobDetail["commands"] {
  const { metadata, status } = job;
  const [name, spell] = [quote([metadata.name]), spellerFor(metadata.namespace, reach)];
  const silence = spell(`cronward silence ${name}`);
  const offers = [
    ...(isObserved(job) ? actionsOnCronJob(job, name, spell) : actionsOn(job, name, spell)),
    status?.silenced
      ? { purpose: "End the silence", command: `${silence} --clear` }
      : Boolean(status?.consecutiveFailures) && { purpose: "Silence its alerts", command: `${silence} --for 2h` },
  ];
  return offers.filter((offer) => typeof offer === "object");
}

function actionsOn({ spec, status }: ScheduledJob, name: string, spell: Spell): Offer[] {
  const cronward = (verb: string): string => spell(`cronward ${verb} ${name}`);
  const pauses = pausesIn(status?.disabled);
  const [oldest, another] = status?.active?.filter(isRunning) ?? [];
  const isFailing = Boolean(status?.consecutiveFailures);
  const canRerun = isFailing && status?.lastFailure && !mayHaveHadOwnPayload(status.lastFailure);
  return [
    oldest && {
      purpose: another ? "Stop the oldest run" : "Stop the run",
      command: another ? `${cronward("stop")} --run ${quote([oldest.jobName])}` : cronward("stop"),
    },
    canRerun && { purpose: "Run the failed occurrence again", command: `${cronward("rerun")} --wait` },
    { purpose: "Run it now", command: `${cronward("trigger")} --wait` },
    pauses.length === 0 && !spec.suspend && { purpose: "Pause it", command: cronward("toggle disable") },
    pauses.some(({ level }) => level === "job") && {
      purpose: pauses.length > 1 || spec.suspend ? "End its own pause" : "Resume it",
      command: cronward("toggle enable"),
    },
    spec.suspend && {
      purpose: pauses.length > 0 ? "End its suspension" : "Resume it",
      command: suspending(`sj ${name}`, false, spell),
    },
  ];
}

/** cronward refuses to act on an observed job, so these are kubectl's. */
function actionsOnCronJob({ status }: ScheduledJob, name: string, spell: Spell): Offer[] {
  if (!status?.observed) return [];
  const [oldest] = status.active ?? [];
  return [
    oldest && {
      purpose: `Stop ${status.active?.length === 1 ? "the" : "the oldest"} run, by deleting its Job and its log`,
      command: spell(`kubectl delete job ${quote([oldest.jobName])}`),
    },
    {
      purpose: "Run it now, even beside another run",
      command: spell(`kubectl create job ${name}-$(date +%s) --from=cronjob/${name}`),
    },
    status.state === "Suspended"
      ? {
          purpose: "Resume it, which can start its last skipped run at once",
          command: suspending(`cronjob ${name}`, false, spell),
        }
      : { purpose: "Pause it", command: suspending(`cronjob ${name}`, true, spell) },
  ];
}

function suspending(object: string, suspend: boolean, spell: Spell): string {
  return `${spell(`kubectl patch ${object}`)} --type merge -p '{"spec":{"suspend":${suspend}}}'`;
}

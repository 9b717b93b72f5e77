// The commands that a job's page offers.
import { quote } from "shell-quote";
import { isObserved } from "../../core/observing.js";
import { mayHaveHadOwnPayload } from "../../core/policy/rerun.js";
import { isRunning } from "../../core/resource/runs.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { pausesIn } from "../../core/toggle.js";
import type { JobDetail } from "./views.js";

type Offer = JobDetail["commands"][number] | false | undefined;

/** Completes a command with an object's name, by default the job's, and with where that is. */
type Spell = (words: string[], name?: string) => string;

/** @param flags What a command needs to reach this cluster, beside the namespace. */
export function commandsFor(job: ScheduledJob, flags: string[]): Pick<JobDetail, "commands" | "logsCommand"> {
  const { metadata, status } = job;
  const place = quote(["-n", metadata.namespace, ...flags]);
  const spell: Spell = (words, name = metadata.name) => `${quote([...words, name])} ${place}`;
  const silence = spell(["cronward", "silence"]);
  const offers = [
    ...(isObserved(job) ? actionsOnCronJob(job, spell, place) : actionsOn(job, spell)),
    status?.silenced
      ? { purpose: "End the silence", command: `${silence} --clear` }
      : Boolean(status?.consecutiveFailures) && { purpose: "Silence its alerts", command: `${silence} --for 2h` },
  ];
  return { commands: offers.filter((offer) => typeof offer === "object"), logsCommand: spell(["cronward", "logs"]) };
}

function actionsOn({ spec, status }: ScheduledJob, spell: Spell): Offer[] {
  const pause = pausesIn(status?.disabled).some(({ level }) => level === "job")
    ? { purpose: "Resume it", command: spell(["cronward", "toggle", "enable"]) }
    : { purpose: "Pause it", command: spell(["cronward", "toggle", "disable"]) };
  const isFailing = Boolean(status?.consecutiveFailures);
  const canRerun = isFailing && status?.lastFailure && !mayHaveHadOwnPayload(status.lastFailure);
  return [
    status?.active?.some(isRunning) && { purpose: "Stop the run", command: spell(["cronward", "stop"]) },
    canRerun && { purpose: "Run the failed occurrence again", command: `${spell(["cronward", "rerun"])} --wait` },
    { purpose: "Run it now", command: `${spell(["cronward", "trigger"])} --wait` },
    spec.suspend ? { purpose: "Resume it", command: suspending("sj", false, spell) } : pause,
  ];
}

/** cronward refuses to act on an observed job, so these are kubectl's. */
function actionsOnCronJob({ metadata: { name }, status }: ScheduledJob, spell: Spell, place: string): Offer[] {
  if (!status?.observed) return [];
  const [oldest] = status.active ?? [];
  return [
    oldest && {
      purpose: `Stop ${status.active?.length === 1 ? "the" : "the oldest"} run, by deleting its Job and its log`,
      command: spell(["kubectl", "delete", "job"], oldest.jobName),
    },
    {
      purpose: "Run it now, even beside another run",
      command: `kubectl create job ${quote([name])}-$(date +%s) --from=cronjob/${quote([name])} ${place}`,
    },
    status.state === "Suspended"
      ? {
          purpose: "Resume it, which can start its last skipped run at once",
          command: suspending("cronjob", false, spell),
        }
      : { purpose: "Pause it", command: suspending("cronjob", true, spell) },
  ];
}

function suspending(kind: string, suspend: boolean, spell: Spell): string {
  return `${spell(["kubectl", "patch", kind])} --type merge -p '{"spec":{"suspend":${suspend}}}'`;
}

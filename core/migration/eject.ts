// What it takes to leave a plain CronJob behind, and what is lost with the ScheduledJob.
import { Calendar, NEVER } from "../calendar/calendar.js";
import { timingOf } from "../calendar/spread.js";
import { counted } from "../counted.js";
import { isObserved } from "../observing.js";
import { keepOf } from "../policy/keep.js";
import { isAtGate, isFinished, scheduledTimeOf } from "../cronjob/jobs.js";
import { hasSidecars, MAIN_CONTAINER } from "../cronjob/pod.js";
import { InputError } from "../errors.js";
import { isOwnedBy, type CronJob, type Job } from "../kubernetes.js";
import { parentsOf } from "../policy/chain/shape.js";
import { someOf } from "../text.js";
import { ANNOTATIONS, LABELS } from "../names.js";
import type { ScheduledJob } from "../resource/scheduled-job.js";
import { DAY } from "../time.js";
import { resumptionOf } from "../toggle.js";

const labels = { [LABELS.managedBy]: null, [LABELS.scheduledJob]: null, [LABELS.lock]: null };

/** A merge patch that takes all that is ours off a CronJob. */
export function plainCronJobPatch({ spec }: ScheduledJob): object {
  const { successes, failures } = keepOf(spec);
  return {
    metadata: { labels, annotations: { [ANNOTATIONS.era]: null, [ANNOTATIONS.specHash]: null } },
    spec: {
      ...(spec.whenLocked === "Replace" && { concurrencyPolicy: "Replace" }),
      successfulJobsHistoryLimit: successes,
      failedJobsHistoryLimit: failures,
      jobTemplate: {
        metadata: { labels, annotations: { [ANNOTATIONS.generation]: null, [ANNOTATIONS.gate]: null } },
        spec: { suspend: null, template: { metadata: { labels } } },
      },
    },
  };
}

/** The fields that a CronJob cannot express, each with what a plain one would do. */
const INEXPRESSIBLE = {
  after: "cannot wait for other jobs. Give it a schedule instead",
  except: "would run on the excepted days too. Remove the field first",
  notBefore: "has no first day. Remove the field first",
  notAfter: "would never end. Remove the field first",
  pool: "would not wait for a slot. Remove the field first",
};

/**
 * Throws an InputError where a plain CronJob would not run the job as it runs now.
 * @param neighbours The jobs of its namespace.
 */
export function checkEjectable(job: ScheduledJob, neighbours: ScheduledJob[]): void {
  const { metadata, spec, status = {} } = job;
  const isSet = (field: string): boolean => [spec[field as keyof typeof INEXPRESSIBLE] ?? []].flat().length > 0;
  const lacks = Object.entries(INEXPRESSIBLE).filter(([field]) => isSet(field));
  if (lacks.length > 0)
    throw new InputError(lacks.map(([field, lack]) => `${field}: a plain CronJob ${lack}.`).join(" "));
  checkNotFollowed(job, neighbours);
  if (status.observedGeneration !== metadata.generation || status.state === "NotReady") {
    throw new InputError("It is not Ready, so its CronJob is not what its spec says. See: cronward doctor");
  }
  const { native } = Calendar.of(timingOf(job));
  if (!native || native.schedule === NEVER) {
    throw new InputError(
      "A plain CronJob cannot keep its schedule. Give it one five-field expression without L, W, # or +.",
    );
  }
  if (hasSidecars(job.spec.podTemplate?.spec?.containers)) {
    throw new InputError(
      `Only the operator ends the sidecars of its container "${MAIN_CONTAINER}". Make them init containers with restartPolicy: Always.`,
    );
  }
  if (status.pinned)
    throw new InputError(
      "The clocks change within a day, and a plain CronJob would get that wrong. Eject it after that.",
    );
  if (status.ledger?.backfill ?? status.active?.some(({ admitted }) => !admitted)) {
    throw new InputError("It has runs that wait. Eject it when they have started, or cancel its backfill.");
  }
}

/** For an observed job, whose CronJob is a plain one already, unless the job was a managed one before. */
export function checkObservedEjectable(job: ScheduledJob, neighbours: ScheduledJob[], cronJob?: CronJob): void {
  if (cronJob && isOwnedBy(cronJob, job))
    throw new InputError("It still owns its CronJob. Give it back its spec without observe, and eject it then.");
  checkNotFollowed(job, neighbours);
}

function checkNotFollowed({ metadata }: ScheduledJob, neighbours: ScheduledJob[]): void {
  const children = neighbours.filter((other) => parentsOf(other.spec).includes(metadata.name));
  if (children.length > 0) {
    const names = someOf(children.map((child) => child.metadata.name));
    throw new InputError(`No job can follow a plain CronJob. First take it out of the after of: ${names}.`);
  }
}

/** What becomes of the Jobs that are at the gate once the operator has let go. */
export function gateEmptying({ spec, status }: ScheduledJob, jobs: Job[]): { toDelete: Job[]; toStart: Job[] } {
  const hasVerdict = ({ metadata }: Job): boolean => status?.ledger?.recorded?.includes(metadata.uid) ?? false;
  const toStart = jobs.filter((job) => isAtGate(job) && !hasVerdict(job));
  const toDelete = jobs.filter((job) => isAtGate(job) && hasVerdict(job));
  if (spec.whenLocked !== "Replace" || toStart.length === 0) return { toDelete, toStart };
  // They were made under Allow, so nothing has stopped the older run. The newest replaces it, as a tick now would.
  const open = jobs.filter((job) => !isFinished(job) && !toDelete.includes(job));
  const newest = open.sort((a, b) => scheduledTimeOf(a) - scheduledTimeOf(b)).pop();
  return { toDelete: [...toDelete, ...open], toStart: toStart.filter((job) => job === newest) };
}

export function lossesOf(job: ScheduledJob, now: number): string[] {
  if (isObserved(job)) return ["its verdicts", lostAlerts(job) ?? [], lostNotifications(job) ?? []].flat();
  const { spec, status } = job;
  const calendar = Calendar.of(timingOf(job));
  const resumption = resumptionOf(status?.disabled);
  const losses = [
    "its verdicts, manual runs and the toggle",
    "the end of runs that never start",
    "the end of sidecars that outlive the job, injected ones too: they would keep its Job running",
    spec.whenLocked === "Replace"
      ? "the log of a replaced run, and the wait for it to stop: Kubernetes deletes its Job and starts the next at once"
      : spec.lock && "skipping: a blocked tick now starts late",
    spec.skipExitCodes?.length && "skipExitCodes: such a run is still not tried again, but its Job counts as failed",
    (spec.lockName ?? spec.tenant) && "the lock that it shares with other jobs",
    spec.catchUp !== "None" && `catchUp: ${spec.catchUp}, and CRONWARD_SCHEDULED_TIME`,
    lostAlerts(job),
    !spec.suspend &&
      resumption &&
      `the end of its pause at ${calendar.zone.show(resumption)}: the CronJob stays suspended`,
    lostNotifications(job),
    calendar.zone.changesIn(now, now + 366 * DAY).some(({ at }) => calendar.needsPin(at)) &&
      "exactly one run when the clocks change",
  ];
  return losses.filter((loss) => typeof loss === "string");
}

function lostAlerts({ spec, status }: ScheduledJob): string | undefined {
  return (spec.email ?? spec.emailOnFailure ?? spec.alerts ?? status?.defaultRecipients) && "its mails and alerts";
}

function lostNotifications({ status: { outbox = [] } = {} }: ScheduledJob): string | undefined {
  return outbox.length > 0 ? `${counted(outbox.length, "notification")} not yet delivered` : undefined;
}

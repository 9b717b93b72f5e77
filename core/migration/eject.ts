// What it takes to leave a plain CronJob behind, and what is lost with the ScheduledJob.
import { Calendar, NEVER } from "../calendar/calendar.js";
import { timingOf } from "../calendar/spread.js";
import { counted } from "../counted.js";
import { keepOf } from "../policy/keep.js";
import { hasSidecars, MAIN_CONTAINER } from "../cronjob/pod.js";
import { InputError } from "../errors.js";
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
      successfulJobsHistoryLimit: successes,
      failedJobsHistoryLimit: failures,
      jobTemplate: {
        metadata: { labels, annotations: { [ANNOTATIONS.generation]: null, [ANNOTATIONS.gate]: null } },
        spec: { suspend: null, template: { metadata: { labels } } },
      },
    },
  };
}

/** Throws an InputError where a plain CronJob would not run the job as it runs now. */
export function checkEjectable(job: ScheduledJob): void {
  const { metadata, status = {} } = job;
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
  if (status.pinned) throw new InputError("It is pinned, because the clocks change within a day. Eject it after that.");
  if (status.ledger?.backfill ?? status.active?.some(({ admitted }) => !admitted)) {
    throw new InputError("It has runs that wait. Eject it when they have started, or cancel its backfill.");
  }
}

export function lossesOf(job: ScheduledJob, now: number): string[] {
  const { spec, status } = job;
  const calendar = Calendar.of(timingOf(job));
  const owed = status?.outbox?.length ?? 0;
  const resumption = resumptionOf(status?.disabled);
  const losses = [
    "its verdicts, manual runs and the toggle",
    "the end of runs that never start",
    "the end of sidecars that outlive the job, injected ones too: they would keep its Job running",
    spec.lock && "skipping: a blocked tick now starts late",
    (spec.lockName ?? spec.tenant) && "the lock that it shares with other jobs",
    spec.catchUp !== "None" && `catchUp: ${spec.catchUp}, and CRONWARD_SCHEDULED_TIME`,
    (spec.email ?? spec.emailOnFailure ?? spec.alerts ?? status?.defaultRecipients) && "its mails and alerts",
    !spec.suspend &&
      resumption &&
      `the end of its pause at ${calendar.zone.show(resumption)}: the CronJob stays suspended`,
    owed > 0 && `${counted(owed, "notification")} not yet delivered`,
    calendar.zone.changesIn(now, now + 366 * DAY).some(({ at }) => calendar.needsPin(at)) &&
      "exactly one run when the clocks change",
  ];
  return losses.filter((loss) => typeof loss === "string");
}

// Whether Kubernetes takes a CronJob as it is written.
import { distance } from "fastest-levenshtein";
import { Calendar, NEVER } from "../calendar/calendar.js";
import { refusalOfSchedule, splitInlineZone } from "../calendar/ticks.js";
import type { InputError } from "../errors.js";
import { isValidName } from "../job-options.js";
import { asName, cronJobName } from "../names.js";
import type { Finding } from "./finding.js";
import { hasStatus, type AuditedCronJob } from "./objects.js";
import type { CronJobTiming } from "./timing.js";

const JOB = "spec.jobTemplate.spec";
const POD = `${JOB}.template.spec`;

const FIELDS: Record<string, string[]> = {
  spec: [
    ...["schedule", "timeZone", "concurrencyPolicy", "startingDeadlineSeconds", "suspend", "jobTemplate"],
    ...["successfulJobsHistoryLimit", "failedJobsHistoryLimit"],
  ],
  "spec.jobTemplate": ["metadata", "spec"],
  [JOB]: [
    ...["activeDeadlineSeconds", "backoffLimit", "backoffLimitPerIndex", "completionMode", "completions", "managedBy"],
    ...["manualSelector", "maxFailedIndexes", "parallelism", "podFailurePolicy", "podReplacementPolicy", "selector"],
    ...["successPolicy", "suspend", "template", "ttlSecondsAfterFinished"],
  ],
};

const refused = (message: string, fix: string): Finding => ({ level: "serious", rule: "refused", message, fix });

/** The complaint's first sentence is the cause, and the rest its fix. */
export function unreadableTiming({ spec }: AuditedCronJob, { message }: InputError): Finding {
  const [, cause = message, advice] = /^(.*?\.) ((?:Use|Write) .*)$/s.exec(message) ?? [];
  // Our own list of names has some that Kubernetes lacks.
  const fix =
    !advice || advice.includes("@yearly") ? 'Write five cron fields, such as "0 3 * * *", or @daily.' : advice;
  const namesSchedule = message.startsWith("timeZone") || cause.includes(spec.schedule);
  return refused(`spec.${cause}${namesSchedule ? "" : ` It is "${spec.schedule}".`}`, fix);
}

/** What a cluster has stored, it has accepted. */
export function checkAcceptance(cronJob: AuditedCronJob): Finding[] {
  const { schedule } = splitInlineZone(cronJob.spec.schedule);
  const ofZone = checkInlineZone(cronJob, schedule);
  if (hasStatus(cronJob)) return ofZone;
  return [
    ...ofZone,
    ...checkName(cronJob),
    ...checkRestartPolicy(cronJob),
    ...checkVersion(cronJob),
    ...checkFields(cronJob),
  ];
}

/** For spellings that only cronward takes. */
export function checkSpelling({ spec: { schedule, timeZone } }: AuditedCronJob, timing: CronJobTiming): Finding[] {
  const findings: Finding[] = [];
  const refusal = refusalOfSchedule(schedule);
  if (refusal) {
    const native = timing.ticks.native?.schedule;
    const meant = timing.interval ? schedule.trim() : native;
    const fix = meant ? `Write schedule: "${meant}".` : "Fire on more days, and let the job check the date.";
    findings.push(refused(`spec.schedule: "${schedule.trim()}": ${refusal}.`, fix));
  }
  const spelt = timeZone && Calendar.tryOf({ schedule: NEVER, timeZone, observed: {} })?.zone.name;
  if (spelt && spelt !== timeZone)
    findings.push(refused(`spec.timeZone: "${timeZone}" must be spelt exactly.`, `Write timeZone: ${spelt}.`));
  return findings;
}

function checkInlineZone(cronJob: AuditedCronJob, schedule: string): Finding[] {
  const { inlineZone } = splitInlineZone(cronJob.spec.schedule);
  if (!inlineZone) return [];
  const fix = `Write schedule: "${schedule}" and timeZone: ${inlineZone}.`;
  if (!hasStatus(cronJob)) return [refused("spec.schedule: a new CronJob may not name its zone there.", fix)];
  const message = "Its schedule names a zone. That goes on working, but the CronJob could not be created again.";
  return [{ level: "warning", rule: "outdated", message, fix }];
}

function checkName({ metadata: { name } }: AuditedCronJob): Finding[] {
  if (isValidName(name) && cronJobName(name) === name) return [];
  const message = "metadata.name: a CronJob's has at most 52 small letters, digits, dots and hyphens.";
  return [refused(message, `Rename it, such as to ${cronJobName(asName(name) || "backup")}.`)];
}

function checkRestartPolicy({ spec }: AuditedCronJob): Finding[] {
  const { restartPolicy } = spec.jobTemplate.spec.template.spec;
  if (restartPolicy === "Never" || restartPolicy === "OnFailure") return [];
  const message = `Its pod's restartPolicy is ${restartPolicy ?? "missing"}, and a Job needs Never or OnFailure.`;
  return [refused(message, `Set ${POD}.restartPolicy: Never.`)];
}

function checkVersion({ apiVersion }: AuditedCronJob): Finding[] {
  if (apiVersion === "batch/v1") return [];
  const message = `Kubernetes has not served ${apiVersion} since 1.25.`;
  return [{ level: "warning", rule: "outdated", message, fix: "Write apiVersion: batch/v1." }];
}

/** Only a warning, since a newer Kubernetes may know more fields than we do. */
function checkFields({ spec }: AuditedCronJob): Finding[] {
  const written = { spec, "spec.jobTemplate": spec.jobTemplate, [JOB]: spec.jobTemplate.spec };
  return Object.entries(written).flatMap(([place, fields]) =>
    Object.keys(fields)
      .filter((field) => !FIELDS[place]?.includes(field))
      .map((field) => ({
        level: "warning",
        rule: "unknown-field",
        message: `A CronJob has no ${place}.${field}. kubectl refuses it, and other tools may drop it without a word.`,
        fix: fixOfField(place, field),
      })),
  );
}

function fixOfField(place: string, field: string): string {
  const places = [place, ...Object.keys(FIELDS)];
  const known = places.flatMap((place) => FIELDS[place]?.map((name) => ({ place, name })) ?? []);
  const meant = [...known, { place: POD, name: "restartPolicy" }].find(
    ({ name }) => distance(name.toLowerCase(), field.toLowerCase()) <= 2,
  );
  return meant ? `Write it as ${meant.place}.${meant.name}.` : "Remove it, or indent it to where it belongs.";
}

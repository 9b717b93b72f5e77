// Schedules that never fire, or that fire at other times than they seem to say.
import { LONGEST_MONTHS } from "../calendar/days.js";
import type { Expression } from "../calendar/expression.js";
import { DAYS, HOURS, MINUTES } from "../calendar/field.js";
import { describeStep, unevenStepsIn, withStepsListed } from "../calendar/steps.js";
import { MINUTE, SECOND } from "../time.js";
import type { Finding } from "./finding.js";
import type { AuditedCronJob } from "./objects.js";
import { scheduleLine, type CronJobTiming } from "./timing.js";

/** Kubernetes' own manual warns that a CronJob with a shorter one may not be scheduled. */
const LEAST_DEADLINE_SECONDS = 10;

type Surprise = Omit<Finding, "rule">;

export function whyItNeverFires(
  { spec }: AuditedCronJob,
  { expression, interval }: CronJobTiming,
): Finding | undefined {
  const { schedule, startingDeadlineSeconds: deadline = Infinity } = spec;
  const finding = (message: string, fix: string): Finding => ({ level: "serious", rule: "never-fires", message, fix });
  if (!expression && !interval) {
    return finding(
      `"${schedule}" is a date that never comes.`,
      "Choose a date that exists. If it is only meant to be run by hand, say so with suspend: true.",
    );
  }
  if (interval && deadline * SECOND < interval) {
    return finding(
      `Kubernetes counts "${schedule}" from startingDeadlineSeconds (${deadline}) ago, so the time is never up.`,
      `Remove startingDeadlineSeconds, or raise it above ${interval / SECOND}.`,
    );
  }
  if (deadline > 0) return undefined;
  return finding("With startingDeadlineSeconds: 0, every run is too late.", "Remove it, or raise it to 300.");
}

export function checkDeadline({ spec: { startingDeadlineSeconds: deadline = Infinity } }: AuditedCronJob): Finding[] {
  if (deadline >= LEAST_DEADLINE_SECONDS) return [];
  const message = `With startingDeadlineSeconds: ${deadline}, a run is dropped whenever the controller is a moment late.`;
  return [{ level: "serious", rule: "short-deadline", message, fix: "Remove it, or raise it to 300." }];
}

export function checkSurprises({ spec }: AuditedCronJob, timing: CronJobTiming): Finding[] {
  const { expression, interval = Infinity } = timing;
  const surprises = expression
    ? [unevenSteps, wholeStep, everyMinuteOfAnHour, eitherDay, missingDays].flatMap((check) =>
        check(expression, timing),
      )
    : tooOften(interval);
  return surprises.map(({ level, message, fix }) => ({
    level,
    rule: "surprising-schedule",
    message: `"${spec.schedule.trim()}": ${message}`,
    fix,
  }));
}

function tooOften(interval: number): Surprise[] {
  if (interval >= MINUTE) return [];
  const message = "Kubernetes names Jobs by the minute, so it starts at most one a minute.";
  return [{ level: "warning", message, fix: 'Write schedule: "* * * * *", or loop in a Deployment.' }];
}

function unevenSteps({ fields }: Expression, timing: CronJobTiming): Surprise[] {
  const listed = scheduleLine(withStepsListed(fields), timing);
  return unevenStepsIn(fields).map((uneven) => {
    const { kind, step, values } = uneven;
    // A step of a few days is only off at the end of a month.
    const level = kind === DAYS && values.length > 1 ? "note" : "warning";
    const hasInterval = kind === MINUTES || kind === HOURS;
    const instead = hasInterval ? ` For equal gaps, write "@every ${step}${kind === MINUTES ? "m" : "h"}".` : "";
    return { level, message: describeStep(uneven), fix: `If that is meant, write ${listed}.${instead}` };
  });
}

/** It does come to once an hour or once a day, but people then try a step of 90 or 48. */
function wholeStep({ fields }: Expression, timing: CronJobTiming): Surprise[] {
  return [MINUTES, HOURS].flatMap(({ name, max }, index) => {
    if (fields[index] !== `*/${max + 1}`) return [];
    const message = `A step of ${max + 1} means just ${name} 0, and so would any larger one.`;
    return { level: "note", message, fix: `Write ${scheduleLine(fields.with(index, "0"), timing)}.` };
  });
}

/** Every minute of a range of hours is probably meant. */
function everyMinuteOfAnHour({ fields, minutes, hours }: Expression, timing: CronJobTiming): Surprise[] {
  const hasRange = hours.values.some((hour) => hours.values.includes((hour + 1) % 24));
  if (!minutes.star || hasRange) return [];
  const fix = `To run once, write ${scheduleLine(fields.with(0, "0"), timing)}. If it is meant, write 0-59 for the minute.`;
  return [{ level: "warning", message: "It runs 60 times in such an hour, once in each minute.", fix }];
}

function eitherDay({ fields, days, weekdays }: Expression, timing: CronJobTiming): Surprise[] {
  if (days.star || weekdays.star) return [];
  return [
    {
      level: "warning",
      message: "Both day fields are set, so it runs when either matches, and not only when both do.",
      fix: `To ask for both, write ${scheduleLine(fields.with(4, "*"), timing)}, and let the job check the weekday.`,
    },
  ];
}

function missingDays({ fields, days, months, weekdays }: Expression, timing: CronJobTiming): Surprise[] {
  const [first = 1] = days.values;
  const without = months.values.filter((month) => first > (month === 2 ? 28 : (LONGEST_MONTHS[month - 1] ?? 31)));
  if (!weekdays.star || without.length === 0) return [];
  const names = without.map((month) => new Date(Date.UTC(2000, month - 1)).toLocaleString("en", MONTH_NAME));
  return [
    {
      level: "warning",
      message: `It does not run in ${names.join(", ")}${first === 29 ? ", except in a leap year" : ""}.`,
      fix: `Write ${scheduleLine(fields.with(2, "28"), timing)}. For the last day, write 28-31, and let the job check that tomorrow is the 1st.`,
    },
  ];
}

const MONTH_NAME = { month: "long", timeZone: "UTC" } as const;

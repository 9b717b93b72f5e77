// A crontab's time fields, and where the programs that read crontabs disagree about them.
import { parseExpression, splitFields } from "../../calendar/expression.js";
import {
  DAYS,
  HOURS,
  MINUTES,
  MONTHS,
  parseField,
  parseValue,
  WEEKDAYS,
  type FieldKind,
} from "../../calendar/field.js";
import { expandShorthand } from "../../calendar/shorthands.js";
import { timingOf } from "../../calendar/spread.js";
import { describeStep, unevenStepsIn } from "../../calendar/steps.js";
import { attempt, inField, InputError } from "../../errors.js";
import type { Warn } from "../warn.js";

export const REBOOT = "@reboot";

const KINDS = [MINUTES, HOURS, DAYS, MONTHS, WEEKDAYS];

const DAY_NAMES = /(sun|mon|tue(s)?|wed(nes)?|thu(rs?)?|fri|sat(ur)?)(day)?/gi;
const MONTH_NAMES = new RegExp(MONTHS.names?.join("|") ?? "", "gi");

const QUARTZ_WEEKDAYS = "Sunday is 0 here and 1 in Quartz, so write weekdays by name.";

/** Whether a word could be a time field in any dialect. No program or user has such a name. */
function isField(word: string): boolean {
  const numeric = word.replace(DAY_NAMES, "0").replace(MONTH_NAMES, "0");
  return /^[\d*?~LH][\d*?~#,/()LlWH-]*$/.test(numeric) && (!word.startsWith("~/") || /^~\/\d+$/.test(word));
}

/** Whether a word is what a stray blank leaves of a field: `1,` or `-5` or `/2`. */
function isPiece(word: string): boolean {
  return /^[-,/]/.test(word) ? word.length === 1 || isField(word.slice(1)) : /[-,/]$/.test(word) && isField(word);
}

/** Each run of words that is a valid schedule, and is followed by what could be a command. */
export function schedulesAmong(words: string[]): string[][] {
  return words.flatMap((word, index) => {
    const end = index + (word.startsWith("@") ? 1 : 5);
    const [fields, next] = [words.slice(index, end), words[end]];
    return next !== undefined && !isField(next) && isSchedule(fields) ? [fields] : [];
  });
}

function isSchedule(fields: string[]): boolean {
  const [first = ""] = fields;
  if (fields.length === 1) return first === REBOOT || expandShorthand(first) !== undefined;
  return fields.every(isField) && !(attempt(() => parseExpression(withAnyH(scheduleOf(fields)))) instanceof InputError);
}

/** Cron would take `next`, the word after the time fields, for the command or the user. */
export function checkNoFurtherField(fields: string[], next: string): void {
  if (fields.length === 5 && [...fields, next].some(isPiece)) {
    throw new InputError(
      "schedule: a blank splits one of its fields. Write ranges, lists and steps as 1-5, 1,3 and */2.",
    );
  }
  // A sixth field is a weekday or a year, and "jan" may be a user.
  if (!isField(next) || next.match(MONTH_NAMES)) return;
  if (/^(19|20)\d\d\b/.test(next)) {
    throw new InputError(
      `schedule: "${next}" is a year, as supercronic has it, and a schedule has none. Remove it, and let the command check the year.`,
    );
  }
  if (fields.length === 1) throw new InputError(`schedule: "${next}" is a time field, and ${fields[0]} takes none.`);
  throw new InputError(
    `schedule: "${next}" is a sixth time field, and seconds are not supported. Remove the first, or the last if that is the year. ${QUARTZ_WEEKDAYS}`,
  );
}

/** To cron, a day field that starts with * asks for both to match. To Kubernetes, one that holds a bare * does. */
export function scheduleOf(written: string[]): string {
  if (written.length === 1) {
    const macro = written.join();
    if (macro.toLowerCase() !== REBOOT) inField("schedule", () => splitFields(macro));
    return macro;
  }
  const fields = inField("schedule", () => KINDS.map((kind, index) => fieldOf(written[index] ?? "", kind)));
  const [minute, hour, day = "", month, weekday = ""] = fields;
  const isStar = (field: string): boolean => field.split(",").some((term) => /^\*(\/0*1)?$/.test(term));
  const cronNeedsBoth = day.startsWith("*") || weekday.startsWith("*");
  if (cronNeedsBoth === (isStar(day) || isStar(weekday))) return fields.join(" ");
  if (cronNeedsBoth) return [minute, hour, day, month, `+${weekday}`].join(" ");
  // Either will do, and one is every day. A mistake in the other must not vanish with it.
  inField("schedule", () => parseExpression(withAnyH(fields.join(" "))));
  return [minute, hour, "*", month, "*"].join(" ");
}

function withAnyH(schedule: string): string {
  return timingOf({ metadata: { name: "" }, spec: { schedule, timeZone: "UTC" } }).schedule;
}

function fieldOf(text: string, kind: FieldKind): string {
  return text.replace(/[^,]+/g, (term) => {
    const [, first, sign, last, step = ""] = /^(\w*)([-~])(\w*)(\/\d+)?$/.exec(term) ?? [];
    if (isBackwards(term, kind) && !endsOnSunday(term, kind)) {
      const values = parseField(`${first}-${last}${step}`, kind).values.join();
      const fix =
        sign === "-" ? `Write ${values} if it should run, as it does in busybox.` : "Put the lower end first.";
      throw new InputError(
        `the ${kind.name} range ${term} runs backwards, so cronie and Debian's cron never fire it. ${fix}`,
      );
    }
    if (sign !== "~") return term;
    // Cron draws a random value when it reads the file.
    return first || last ? `H(${first || kind.min}-${last || kind.max})${step}` : `H${step}`;
  });
}

function isBackwards(term: string, kind: FieldKind): boolean {
  const [, first, last] = /^(\w+)[-~](\w+)(\/\d+)?$/.exec(term) ?? [];
  return first !== undefined && last !== undefined && parseValue(first, kind) > parseValue(last, kind);
}

/** The one backward range that cronie reads as it is meant. */
function endsOnSunday(term: string, kind: FieldKind): boolean {
  return kind === WEEKDAYS && /-(sun|0+)$/i.test(term);
}

/** For fields that have passed the calendar's checks. */
export function warnOfSchedule(fields: string[], warn: Warn): void {
  const [, , day = "", , weekday = ""] = fields;
  const text = fields.join(" ");
  for (const uneven of unevenStepsIn(fields.map((field) => (/[~H]/.test(field) ? "*" : field)))) {
    // Every second or third day is common, and is off by a day or two at most.
    if (uneven.unit !== "day" || uneven.step >= 7) warn("schedule", `${describeStep(uneven)} Cron does the same.`);
  }
  if (text.includes("~")) warn("schedule", "~ is now H: the job's own value, which no restart draws anew.", "Note");
  if (/(^|[ ,])\w+\/\d/.test(text.replaceAll("H", "*")))
    warn(
      "schedule",
      "a step after one value, as in 5/10, goes on to the end of the field. Debian's cron refuses it, and busybox ignores the step.",
    );
  if (weekday.split(",").some((term) => isBackwards(term, WEEKDAYS)))
    warn(
      "schedule",
      `${weekday} runs up to Sunday, as in cronie. Debian's cron never fires a range that ends with 0 or sun.`,
    );
  if (weekday.includes("#"))
    warn(
      "schedule",
      `# picks one week of the month. Debian's cron ignores it, and runs every week. ${QUARTZ_WEEKDAYS}`,
    );
  else if (/\d/.test(weekday) && (day === "?" || /L/i.test(weekday)))
    warn("schedule", `? and L are not cron's. ${QUARTZ_WEEKDAYS}`);
}

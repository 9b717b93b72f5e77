// A Calendar that runs out lets its jobs run on next year's holidays, so its last day is announced.
import { unlessEmpty } from "../../json.js";
import type { Notification } from "../../resource/status.js";
import { DAY, formatTime } from "../../time.js";
import { instantOf } from "../../written-time.js";
import type { Tidings } from "../alerts.js";
import type { Agenda } from "./agenda.js";
import { formatDate } from "./dates.js";

const NOTICE_PERIOD = 30 * DAY;

export interface Endings {
  /** They open no alert, as no success would mend them. */
  tidings: Tidings[];
  /** To be stored, and given to the next call. */
  warned?: string[];
  /** When the next is due. */
  wakeTime: number;
}

/** The warnings that are due: one for each Calendar and last day, unless the job ends first. */
export function warnOfEndings(agenda: Agenda, before: string[] | undefined, now: number): Endings {
  if (agenda.missing || agenda.hasEnded(now)) return { tidings: [], warned: before, wakeTime: Infinity };
  const startOf = (date: number): number => instantOf({ form: "date", asUtc: date }, agenda.calendar.zone);
  const tidings: Tidings[] = [];
  const warned: string[] = [];
  let wakeTime = Infinity;
  for (const { calendar, ranges } of agenda.terms.days) {
    if (calendar === undefined || ranges.length === 0) continue;
    const lastDate = ranges.reduce((latest, { last }) => Math.max(latest, last), -Infinity);
    const key = `${calendar}/${formatDate(lastDate)}`;
    const dueAt = startOf(lastDate - NOTICE_PERIOD);
    if (warned.includes(key)) continue;
    if (before?.includes(key)) warned.push(key);
    else if (agenda.terms.notAfter < startOf(lastDate + DAY)) continue;
    else if (now < dueAt) wakeTime = Math.min(wakeTime, dueAt);
    else {
      warned.push(key);
      tidings.push({ notice: "CalendarEnding", run: runOf(calendar, lastDate, now), isAlert: true });
    }
  }
  return { tidings, warned: unlessEmpty(warned), wakeTime };
}

function runOf(calendar: string, lastDate: number, now: number): Notification["run"] {
  const message = `The last day of the Calendar ${calendar} is ${formatDate(lastDate)}. It excepts nothing after that, so add the days that follow.`;
  return { scheduledTime: formatTime(now), trigger: "Schedule", message };
}

import { Calendar } from "../core/calendar/calendar.js";
import { inWords, trapsOf } from "../core/calendar/describe.js";
import { timingOf, usesH } from "../core/calendar/spread.js";
import type { Zone } from "../core/calendar/zone.js";
import { InputError } from "../core/errors.js";
import { resourceNameOf } from "../core/job-options.js";
import { formatTime } from "../core/time.js";
import { instantOf, type WrittenTime } from "../core/written-time.js";
import type { OutputOptions } from "./options.js";
import { print, printData, printTable, tell } from "./output.js";

export interface NextOptions extends OutputOptions {
  timeZone: string;
  after?: WrittenTime;
  count: number;
  name: string;
  namespace: string;
}

const COUNT_LIMIT = 10_000;

export function next(schedule: string, { timeZone, after: start, count, output, name, namespace }: NextOptions): void {
  checkCount(count);
  const calendar = Calendar.of(
    timingOf({ metadata: { namespace, name: resourceNameOf(name) }, spec: { schedule, timeZone } }),
  );
  const after = start ? instantOf(start, calendar.zone) : Date.now();
  const times: number[] = [];
  for (const time of calendar.occurrences(after)) {
    times.push(time);
    if (times.length === count) break;
  }
  if (usesH(schedule)) tell(`H is that of the job ${namespace}/${name}. Choose another with --name and -n.`);
  if (output) return printData(times.map(formatTime), output);

  const { zone } = calendar;
  print(`${inWords(calendar)} (${zone.name})`);
  if (times.length === 0) return;
  print("");
  printTable(TIME_HEADINGS, times.map(timeCellsIn(zone)));
  printNotes(notesOn(calendar, after));
}

export function checkCount(count: number): void {
  if (count > COUNT_LIMIT) throw new InputError(`--count is at most ${COUNT_LIMIT}. Go on from there with --after.`);
}

export const TIME_HEADINGS = ["DAY", "LOCAL", "UTC"];

export function timeCellsIn(zone: Zone): (time: number) => string[] {
  const weekday = new Intl.DateTimeFormat("en", { weekday: "short", timeZone: zone.name });
  return (time) => [weekday.format(time), zone.localTime(time), formatTime(time)];
}

export function notesOn(calendar: Calendar, after: number): string[] {
  return [
    ...trapsOf(calendar, after),
    ...(calendar.native
      ? []
      : ["No CronJob schedule can express this, so the operator sets its CronJob to one run at a time."]),
  ];
}

export function printNotes(notes: string[]): void {
  if (notes.length > 0) print(`\n${notes.map((note) => `Note: ${note}`).join("\n")}`);
}

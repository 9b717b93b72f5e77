import { Calendar } from "../core/calendar/calendar.js";
import { inWords, trapsOf } from "../core/calendar/describe.js";
import { timingOf, usesH } from "../core/calendar/spread.js";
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
  if (count > COUNT_LIMIT) throw new InputError(`--count is at most ${COUNT_LIMIT}. Go on from there with --after.`);
  const calendar = Calendar.of(
    timingOf({ metadata: { namespace, name: resourceNameOf(name) }, spec: { schedule, timeZone } }),
  );
  const after = start ? instantOf(start, calendar.zone) : Date.now();
  const times: number[] = [];
  for (const time of calendar.occurrences(after)) if (times.push(time) === count) break;
  if (usesH(schedule)) tell(`H is that of the job ${namespace}/${name}. Choose another with --name and -n.`);
  if (output) return printData(times.map(formatTime), output);

  const { zone } = calendar;
  print(`${inWords(calendar)} (${zone.name})`);
  if (times.length === 0) return;
  const weekday = new Intl.DateTimeFormat("en", { weekday: "short", timeZone: zone.name });
  print("");
  printTable(
    ["DAY", "LOCAL", "UTC"],
    times.map((time) => [weekday.format(time), zone.localTime(time), formatTime(time)]),
  );
  const notes = [
    ...trapsOf(calendar, after),
    ...(calendar.native ? [] : ["No CronJob can express this, so the operator pins each run."]),
  ];
  if (notes.length > 0) print(`\n${notes.map((note) => `Note: ${note}`).join("\n")}`);
}

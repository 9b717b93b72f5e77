import { Calendar } from "../core/calendar/calendar.js";
import { InputError } from "../core/errors.js";
import { formatTime } from "../core/time.js";
import type { OutputOptions } from "./options.js";
import { print, printData, tell } from "./output.js";

export interface NextOptions extends OutputOptions {
  timeZone: string;
  after?: number;
  count: number;
}

const COUNT_LIMIT = 10_000;

export function next(schedule: string, { timeZone, after = Date.now(), count, output }: NextOptions): void {
  if (count > COUNT_LIMIT) throw new InputError(`--count is at most ${COUNT_LIMIT}. Go on from there with --after.`);
  const times: number[] = [];
  for (const time of Calendar.of({ schedule, timeZone }).occurrences(after)) if (times.push(time) === count) break;
  if (output) printData(times.map(formatTime), output);
  else if (times.length === 0) tell("A manual job runs only when it is triggered.");
  else print(times.map(formatTime).join("\n"));
}

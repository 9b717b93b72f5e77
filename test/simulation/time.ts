// Time and cron for the world and the oracle, which must not lean on the calendar under test.
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

let lastStamp = { second: NaN, text: "" };

/** As Kubernetes writes a time: in whole seconds. */
export function stamp(time: number): string {
  const second = Math.floor(time / SECOND);
  if (second !== lastStamp.second) lastStamp = { second, text: `${new Date(time).toISOString().slice(0, 19)}Z` };
  return lastStamp.text;
}

export function timeOfDay(time: number): string {
  return new Date(time).toISOString().slice(11, 23).replace(".000", "");
}

/** The whole minutes after `from`, up to and including `to`. */
export function minutesBetween(from: number, to: number): number[] {
  const minutes = [];
  for (let time = minuteAfter(from); time <= to; time += MINUTE) minutes.push(time);
  return minutes;
}

export function minuteAfter(time: number): number {
  return (Math.floor(time / MINUTE) + 1) * MINUTE;
}

/** The day that it is in a zone, as in 2027-06-01. */
export function dateIn(timeZone: string, time: number): string {
  return new Date(time + offsetOf(timeZone, time)).toISOString().slice(0, 10);
}

/** That of a schedule such as `@every 90s` or `@every 2m`. */
export function intervalOf(schedule: string): number | undefined {
  const [, count, unit] = /^@every (\d+)([smh])$/.exec(schedule) ?? [];
  return unit && Number(count) * { s: SECOND, m: MINUTE, h: HOUR }[unit];
}

export function wholeSecond(time: number): number {
  return Math.floor(time / SECOND) * SECOND;
}

/** Reads lines of numbers, lists, ranges and steps. Where a day is given twice, both must match. */
export function isDue(
  { schedule = "manual", timeZone = "UTC" }: { schedule?: string; timeZone?: string },
  time: number,
): boolean {
  if (schedule === "manual") return false;
  const local = new Date(time + offsetOf(timeZone, time));
  const values = [local.getUTCMinutes(), local.getUTCHours(), local.getUTCDate(), local.getUTCMonth() + 1];
  values.push(local.getUTCDay());
  return parse(schedule).some((fields) => fields.every((matches, index) => matches(values[index])));
}

const schedules = new Map<string, ((value: number) => boolean)[][]>();

function parse(schedule: string) {
  if (!schedules.has(schedule)) {
    schedules.set(
      schedule,
      schedule.split("\n").map((line) => line.split(" ").map(parseField)),
    );
  }
  return schedules.get(schedule);
}

function parseField(field: string, position: number): (value: number) => boolean {
  const least = position === 2 || position === 3 ? 1 : 0;
  const ranges = field.split(",").map((part) => {
    const [range, step = 1] = part.split("/");
    const [from, to = from] = range === "*" ? [least, 59] : range.split("-").map(Number);
    return { from, to, step: Number(step) };
  });
  return (value) => ranges.some(({ from, to, step }) => from <= value && value <= to && (value - from) % step === 0);
}

const offsets = new Map<string, number>();

function offsetOf(timeZone: string, time: number): number {
  if (timeZone === "UTC") return 0;
  const hour = Math.floor(time / HOUR) * HOUR;
  const key = `${timeZone} ${hour}`;
  if (!offsets.has(key)) offsets.set(key, Date.parse(`${new Date(hour).toLocaleString("sv", { timeZone })}Z`) - hour);
  return offsets.get(key);
}

// Where Kubernetes' ticks differ from cronward's calendar, which runs a time of day once whatever the clocks do.
import { Calendar } from "../calendar/calendar.js";
import type { Expression } from "../calendar/expression.js";
import { listed } from "../calendar/field.js";
import type { Offsets, Zone } from "../calendar/zone.js";
import { counted } from "../counted.js";
import { groupBy } from "../group-by.js";
import { DAY, formatTime } from "../time.js";
import type { Finding } from "./finding.js";
import { scheduleLine, type CronJobTiming } from "./timing.js";

const LOOK_AHEAD = 366 * DAY;
/** With more runs a day than this, the next one soon makes up for one that is lost. */
const FEW_A_DAY = 4;

interface Mishap {
  wallTime: number;
  kind: "lost" | "doubled" | "stray";
}

export function checkClockChanges(timing: CronJobTiming, now: number): Finding[] {
  const { expression, ticks } = timing;
  const mishaps = expression ? mishapsOf(listedFields(expression), ticks.zone, now) : [];
  if (!expression || mishaps.length === 0) return [];
  const byDay = groupBy(mishaps, ({ wallTime, kind }) => `${formatTime(wallTime).slice(0, 10)} ${kind}`);
  const safe = safeFields(expression, ticks.zone, now);
  const inUtc = "timeZone: UTC, whose clocks never change";
  return [
    {
      level: expression.hours.values.length * expression.minutes.values.length <= FEW_A_DAY ? "serious" : "warning",
      rule: "clock-change",
      message: `In ${ticks.zone.name}, ${[...byDay.values()].map(describeMishaps).join(", and ")}.`,
      fix: safe ? `Write ${scheduleLine(safe, timing)}, or use ${inUtc}.` : `Use ${inUtc}.`,
    },
  ];
}

/** A CronJob's schedule may be of any length, and a calendar's may not. */
function listedFields({ minutes, hours, days, months, weekdays }: Expression): string[] {
  return [minutes, hours, days, months, weekdays].map(listed);
}

function mishapsOf(fields: string[], zone: Zone, now: number): Mishap[] {
  const timing = { schedule: fields.join(" "), timeZone: zone.name };
  const [ours, theirs] = [Calendar.of(timing), Calendar.of({ ...timing, observed: {} })];
  return zone
    .changesIn(now - DAY, now + LOOK_AHEAD)
    .filter(({ at }) => ours.pinWindowNear(at))
    .flatMap((change) => {
      const [from, until] = [Math.max(now, change.at - DAY), change.at + DAY];
      const [wanted, fired] = [new Set(ours.occurrences(from, until)), new Set(theirs.occurrences(from, until))];
      const wallOf = (time: number): number => time + (time < change.at ? change.before : change.after);
      const wantedWalls = new Set([...ours.occurrences(change.at - DAY, until)].map(wallOf));
      const lost = [...wanted].filter((time) => !fired.has(time));
      const extra = [...fired].filter((time) => !wanted.has(time)).map(wallOf);
      return [
        ...lost.map((time): Mishap => ({ kind: "lost", wallTime: asWritten(ours, wallOf(time), change) })),
        ...extra.map((wallTime): Mishap => ({ kind: wantedWalls.has(wallTime) ? "doubled" : "stray", wallTime })),
      ];
    });
}

/** Our calendar moves a time that the clocks skip. People know it by the time in the schedule. */
function asWritten({ expressions }: Calendar, wallTime: number, { before, after }: Offsets): number {
  const clock = new Date(wallTime);
  const isWritten = expressions.some(
    ({ hours, minutes }) =>
      hours.values.includes(clock.getUTCHours()) && minutes.values.includes(clock.getUTCMinutes()),
  );
  return isWritten ? wallTime : wallTime - (after - before);
}

function describeMishaps(mishaps: [Mishap, ...Mishap[]]): string {
  const [{ kind, wallTime }] = mishaps;
  const times = mishaps.map(({ wallTime }) => formatTime(wallTime).slice(11, 16)).sort();
  const isOne = times.length === 1;
  const runs = isOne ? `the run at ${times[0]}` : `${counted(times.length, "run")} from ${times[0]} to ${times.at(-1)}`;
  const fate = { lost: "lost", doubled: "started twice", stray: "started though not due" }[kind];
  return `${runs} on ${formatTime(wallTime).slice(0, 10)} ${isOne ? "is" : "are"} ${fate}`;
}

/** The nearest hour that no change touches, for a schedule with only one. */
function safeFields(expression: Expression, zone: Zone, now: number): string[] | undefined {
  const [hour = 0, other] = expression.hours.values;
  if (other !== undefined) return undefined;
  const safe = [hour + 1, hour + 2, hour - 1]
    .filter((candidate) => candidate >= 0 && candidate < 24)
    .map(String)
    .find((candidate) => mishapsOf(listedFields(expression).with(1, candidate), zone, now).length === 0);
  return safe === undefined ? undefined : expression.fields.with(1, safe);
}

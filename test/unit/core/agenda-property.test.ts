import fc from "fast-check";
import { expect, test } from "vitest";
import { Agenda } from "../../../core/policy/agenda/agenda.js";
import type { Move } from "../../../core/resource/agenda.js";
import { DAY, MINUTE } from "../../../core/time.js";
import { line, Oracle, type Pattern, type Rules } from "./agenda-oracle.js";

/** Each has a change of the clocks on about this day. Apia's took a whole day. */
const PLACES = [
  ["UTC", "2028-02-29"],
  ["Europe/London", "2027-03-28"],
  ["America/New_York", "2027-11-07"],
  ["Australia/Lord_Howe", "2027-04-04"],
  ["Australia/Lord_Howe", "2027-10-03"],
  ["America/Santiago", "2024-04-07"],
  ["America/Santiago", "2024-09-08"],
  ["Africa/Cairo", "2024-04-26"],
  ["Africa/Cairo", "2024-11-01"],
  ["America/Nuuk", "2025-03-30"],
  ["Pacific/Apia", "2011-12-30"],
] as const;

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);
const some = (values: number[], maxLength = values.length) => fc.subarray(values, { minLength: 1, maxLength });
const [MINUTES, HOURS] = [
  [0, 15, 30],
  [0, 1, 2, 3, 9, 23],
];
const cron = ({ minutes, hours, weekdays }: Pattern) => `${minutes.join()} ${hours.join()} * * ${weekdays.join()}`;
const date = (day: number | undefined) => (day ? new Date(day * DAY).toISOString().slice(0, 10) : undefined);

function rulesAround(day: number, schedule: Pattern): fc.Arbitrary<Rules> {
  const closure = fc
    .tuple(fc.integer({ min: day - 12, max: day + 12 }), fc.constantFrom(1, 1, 1, 2, 5, 30, 33))
    .map(([first, length]) => upTo(length).map((index) => first + index));
  const sometimes = (min: number, max: number) =>
    fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, fc.integer({ min, max }));
  const during = fc.record({
    minutes: fc.oneof(fc.constant(upTo(60)), some(MINUTES)),
    hours: fc.oneof(fc.constant(upTo(24)), some(HOURS)),
    weekdays: some(upTo(7), 3),
  });
  return fc.record({
    schedule: fc.oneof({ arbitrary: fc.constant(schedule), weight: 3 }, schedules),
    during: fc.array(during, { maxLength: 2 }),
    days: fc.array(closure, { maxLength: 4 }).map((closures) => closures.flat()),
    whenExcepted: fc.constantFrom("Skip", "NextDay", "NextDay", "PreviousDay", "PreviousDay"),
    firstDay: sometimes(day - 12, day),
    lastDay: sometimes(day + 1, day + 12),
  });
}

const schedules = fc.record({ minutes: some(MINUTES, 2), hours: some(HOURS, 3), weekdays: some(upTo(7)) });
const lives = fc.tuple(fc.constantFrom(...PLACES), schedules).chain(([[zone, change], schedule]) =>
  fc.record({
    zone: fc.constant(zone),
    start: fc.constant(Date.parse(change) - 9 * DAY),
    spans: fc.array(
      fc.record({
        rules: rulesAround(Date.parse(change) / DAY, schedule),
        steps: fc.array(fc.integer({ min: 1, max: 7 * 96 }), { minLength: 1, maxLength: 3 }),
      }),
      { minLength: 1, maxLength: 4 },
    ),
  }),
);

test("an agenda, stored and edited on the way, gives what a day-by-day reading of the rules does", () => {
  const property = fc.property(lives, ({ zone, start, spans }) => {
    const oracle = new Oracle(zone);
    const lines: string[] = [];
    let [watermark, moves]: [number, Move[] | undefined] = [start, undefined];
    for (const { rules, steps } of spans) {
      const timing = { schedule: cron(rules.schedule), timeZone: zone };
      const fields = {
        except: [{ calendar: "closed" }, ...rules.during.map((pattern) => ({ during: cron(pattern) }))],
        whenExcepted: rules.whenExcepted,
        notBefore: date(rules.firstDay),
        notAfter: date(rules.lastDay),
      };
      const calendar = { days: rules.days.map((day) => ({ date: date(day)! })) };
      const present = Agenda.of(timing, fields, () => calendar);
      const agenda = Agenda.noted(timing, present.note(watermark));
      const since = watermark;
      for (const quarters of steps) {
        const until = watermark + quarters * 15 * MINUTE;
        const occurrences = [...agenda.occurrences(watermark, until, moves)];
        for (const { time, outcome, movedFrom } of occurrences)
          lines.push(line(time, outcome ? `${outcome.verdict} ${outcome.reason}` : "runs", movedFrom));
        const next = present.nextRun(watermark, moves)?.time ?? Infinity;
        expect(next <= until ? next : undefined).toBe(occurrences.find(({ outcome }) => !outcome)?.time);
        [watermark, moves] = [until, agenda.movesAfter(watermark, until, moves)];
      }
      oracle.live(rules, since, watermark);
    }
    expect(lines).toEqual(oracle.lines);
  });
  fc.assert(property, { seed: 14, numRuns: 200 });
}, 60_000);
